"""The benchmarks behind docs/performance.md. Run `make bench`."""
