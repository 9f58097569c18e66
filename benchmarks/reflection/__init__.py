"""Benchmarks of reflection quality."""
