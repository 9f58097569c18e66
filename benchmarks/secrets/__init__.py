"""Measures how many secrets stay in the database, and how many ordinary messages masking alters."""
