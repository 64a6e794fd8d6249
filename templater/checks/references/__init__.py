"""Mistakes between objects, which the API server accepts. Only what the input itself shows is reported."""
