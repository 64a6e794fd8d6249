"""What Kubernetes means, written once for the checks, the policies and the planner."""
