"""Data whose true clusters are known, as samples and for tests."""
