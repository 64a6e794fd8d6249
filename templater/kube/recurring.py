"""Most small objects of a release, such as its Service and its roles, are the same in each of its environments."""

from typing import Generic, TypeVar

from templater.kube.manifest import Manifest

# Larger objects are mostly workloads and their settings, which differ.
_LARGEST = 1024
_MOST = 20_000

Result = TypeVar("Result")


class Recurring(Generic[Result]):
    """Remembers a result that depends only on an object's data."""

    def __init__(self) -> None:
        self._results: dict[bytes, Result] = {}

    def get(self, manifest: Manifest) -> Result | None:
        return self._results.get(manifest.fingerprint) if manifest.size <= _LARGEST else None

    def keep(self, manifest: Manifest, result: Result) -> Result:
        if manifest.size <= _LARGEST:
            if len(self._results) >= _MOST:
                self._results.clear()
            self._results[manifest.fingerprint] = result
        return result
