"""Patterns in which `*` stands for any text, and nothing else is special."""

from fnmatch import fnmatchcase


def fits(pattern: str, name: str) -> bool:
    """Whether the whole name fits. No pattern makes this slow."""
    if "*" not in pattern:
        return pattern == name
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))
