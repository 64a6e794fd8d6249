"""Jinja in which every `{{ }}` is a hole, filled with data after the YAML is parsed."""
