"""Erasure and export of one user's data."""
