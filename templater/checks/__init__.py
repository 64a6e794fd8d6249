"""Rules about values, about what the API server accepts and about placement, and the reports of their findings."""
