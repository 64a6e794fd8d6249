"""Mutation policies, applied before the commit instead of at admission."""
