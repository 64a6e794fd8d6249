"""Where pods will land, and whether rollouts can finish, worked out without a cluster."""
