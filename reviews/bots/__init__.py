"""A bot's overview, onboarding, settings, API keys and model status."""
