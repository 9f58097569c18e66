"""Views of the analytics reports and their drill-down pages."""
