"""Tools that find clusters of events."""
