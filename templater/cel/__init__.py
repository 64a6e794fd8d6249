"""CEL as Kubernetes has it. `language.py` is the way in, and importing it loads the library."""
