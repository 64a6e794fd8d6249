"""Values: layers, the `--set` family, the merge, and where each value came from."""
