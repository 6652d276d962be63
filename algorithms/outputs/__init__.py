"""Arrays to layers, styles and reports."""
