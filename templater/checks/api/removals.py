"""The release that stopped serving a kind in an API version."""

from itertools import pairwise

from templater.kube.kinds import REMOVED_IN
from templater.kube.schemas import bundle, bundled_versions


def removed_in(api_version: str, kind: str, version: str) -> str | None:
    """For a kind that `version` lacks. None if it never was there, or only comes later."""
    name, versions = f"{api_version}/{kind}", bundled_versions()
    for earlier, later in pairwise(versions[: versions.index(version) + 1]):
        if name in bundle(earlier).kinds and name not in bundle(later).kinds:
            return later
    return REMOVED_IN.get(name) or REMOVED_IN.get(api_version)
