"""Incident detection, and delivery of alerts and digests to chat services, email and webhooks."""
