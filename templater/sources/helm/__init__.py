"""Charts of Go templates, which the real Helm renders, and Helm as the way to pull any chart."""
