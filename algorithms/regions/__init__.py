"""Tools that find hot regions."""
