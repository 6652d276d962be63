"""Tools for sites with time series."""
