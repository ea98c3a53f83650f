"""The floor as an MDP, its solver, and the policies and routes that come out."""
