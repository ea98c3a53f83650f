"""The `mdp-nav` command and its pictures."""
