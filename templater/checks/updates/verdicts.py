"""What the update rules hand on, from a release to its environment."""

from collections.abc import Sequence
from typing import NamedTuple

from templater.findings import Finding
from templater.kube.manifest import Identity

ConfigKey = tuple[str, str, str]
"""Namespace, kind and name."""


class ConfigChange(NamedTuple):
    """A ConfigMap or Secret whose data changes."""

    config: ConfigKey
    keys: frozenset[str]
    finding: Finding
    """At the line of the first key, and lacking its message."""


class Judgement(NamedTuple):
    """What the changes of several objects come to, before pods are matched with their configuration."""

    findings: Sequence[Finding] = ()
    config_changes: Sequence[ConfigChange] = ()
    restarted: Sequence[Identity] = ()
    """The objects that are new, or whose pod template changes."""
