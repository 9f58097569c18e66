"""Test doubles of Dify's database, Service API and workflow engine."""
