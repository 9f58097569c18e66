"""Loads the demo bots from model-written sample data."""
