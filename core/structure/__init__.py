"""The ideas that several methods share, each written once."""
