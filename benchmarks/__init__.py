"""Where every figure in the docs comes from. docs/benchmarks.md says how to run them."""
