"""Tools that find stays in tracks."""
