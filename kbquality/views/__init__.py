"""Results as tables, JSON, charts and pages. No logic of their own."""
