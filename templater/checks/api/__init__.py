"""What the API server would say. Each subject's file has its rules for single fields as a table, then the rest."""
