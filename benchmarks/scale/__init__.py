"""Latency and throughput benchmarks on large stores."""
