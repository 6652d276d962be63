"""Readings at sites, and the ways to put them on one clock."""
