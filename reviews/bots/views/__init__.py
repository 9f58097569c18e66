"""Views of the overview and settings pages."""
