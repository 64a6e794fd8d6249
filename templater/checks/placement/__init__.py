"""What the API server accepts but nobody means."""
