"""Plumbing that knows nothing about graphs."""
