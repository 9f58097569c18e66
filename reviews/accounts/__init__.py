"""Operator accounts: login, invitations, password resets and roles."""
