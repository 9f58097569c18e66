"""Views for authentication and operator management."""
