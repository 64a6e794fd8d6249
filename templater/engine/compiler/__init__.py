"""From a template's text to a Python function. This runs once for each file, and sees no values."""
