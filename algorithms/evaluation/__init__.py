"""Tools that make test data and judge results."""
