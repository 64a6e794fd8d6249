"""From a template's text to functions that run it. This runs once for each file, and sees no values."""
