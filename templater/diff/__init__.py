"""Differences between manifests, by object and field, and their reports."""
