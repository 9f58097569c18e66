"""Performance and quality benchmarks. See docs/benchmarks/README.md."""
