"""A fleet: many releases in many environments, built into a committed tree."""
