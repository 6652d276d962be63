"""Layers to arrays."""
