"""Kyverno's mutate rules, as of Kyverno 1.17."""
