"""Views of the Connect page's tabs."""
