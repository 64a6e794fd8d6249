"""YAML in and out, as Helm and kubectl read it, with the place of every key and value."""
