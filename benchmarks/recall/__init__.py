"""Benchmarks of recall quality and speed."""
