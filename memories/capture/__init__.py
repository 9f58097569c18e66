"""Ingestion of conversations, turns and feedback."""
