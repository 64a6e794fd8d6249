"""Pulls remote charts with Helm, and so with the credentials that Helm has stored."""

import json
import os
import re
from contextlib import suppress
from functools import cached_property

from templater import files
from templater.cache import Cache, digest
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.sources.helm.program import helm_version, run_helm
from templater.sources.reference import ChartReference
from templater.wording import nearest

_HINT = "check the chart's name, repo and version; a private one needs `helm repo add` or `helm registry login`"


class Puller:
    """Gives the archives of remote charts, from the cache where it can."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def cached(self, reference: ChartReference, at: Origin | None) -> bytes | None:
        """The archive, if an earlier run pulled it."""
        return self._cache.get(self._key(reference, at))

    def pull(self, reference: ChartReference, at: Origin | None) -> bytes:
        """Downloads the archive, and keeps it in the cache."""
        import tempfile

        _refuse_unescaped_passwords(reference, at)
        key = self._key(reference, at)
        try:
            with tempfile.TemporaryDirectory(prefix="templater-") as folder:
                destination = tempfile.mkdtemp(dir=folder)
                self._download(reference, at, destination, indexes=tempfile.mkdtemp(dir=folder))
                archive = files.read_bytes(os.path.join(destination, os.listdir(destination)[0]))
        except TemplaterError as error:
            raise TemplaterError(re.sub(r"(?<=://)[^/\s]+@", "", error.message), error.at, error.hint) from None
        self._cache.put(key, archive)
        return archive

    def _download(self, reference: ChartReference, at: Origin | None, destination: str, indexes: str) -> None:
        helm_version(at)
        pull = ["pull", f"--destination={destination}"]
        if reference.version:
            pull.append(f"--version={reference.version}")
        url, name = self._whereabouts(reference, at)
        # Helm uses a repository's stored credentials only when the repository is named by its alias.
        aliases = [alias for alias, stored in self._repositories.items() if stored == url] if url else []
        if not aliases:
            run_helm([*pull, *([f"--repo={url}"] if url else []), "--", name], at, _HINT)
            return
        alias = aliases[0] if reference.repo else reference.chart.partition("/")[0]
        with suppress(TemplaterError):
            run_helm([*pull, "--", f"{alias}/{name}"], at, _HINT)
            return
        # The stored index may be older than the version. A private copy is safe beside other pulls.
        fresh = f"--repository-cache={indexes}"
        run_helm(["repo", "update", fresh, "--", alias], at, _HINT)
        run_helm([*pull, fresh, "--", f"{alias}/{name}"], at, _HINT)

    def _key(self, reference: ChartReference, at: Origin | None) -> str:
        return digest(["pulled", *self._whereabouts(reference, at), reference.version or ""])

    def _whereabouts(self, reference: ChartReference, at: Origin | None) -> tuple[str, str]:
        """The repository's URL and the chart's name in it. The URL is empty where the name is a whole address."""
        if reference.repo or "://" in reference.chart:
            return (reference.repo or "").rstrip("/"), reference.chart
        helm_version(at)
        alias, _, name = reference.chart.partition("/")
        if alias not in self._repositories:
            match = nearest(alias, self._repositories)
            hint = f"did you mean {match}/{name}?" if match else f"check the path, or run `helm repo add {alias} URL`"
            message = f"the chart {reference.chart} does not exist, and Helm has no repository named {alias}"
            raise TemplaterError(message, at, hint)
        return self._repositories[alias], name

    @cached_property
    def _repositories(self) -> dict[str, str]:
        try:
            listed = json.loads(run_helm(["repo", "list", "--output=json"], None, _HINT))
        except (TemplaterError, ValueError):  # Helm fails, or prints no JSON, when there are none
            return {}
        return {entry["name"]: entry["url"].rstrip("/") for entry in listed}


def _refuse_unescaped_passwords(reference: ChartReference, at: Origin | None) -> None:
    """Helm would take part of such a password for the host or the port, and print it."""
    for address in filter(None, (reference.repo, reference.chart)):
        if re.match(r"\w+://[^/@]*:.*([/?#\s\\]|%(?![0-9A-Fa-f]{2})).*@(?!sha256:)", address):
            hint = "write that character as %XX, or leave the password out and store it with `helm repo add`"
            raise TemplaterError("the password in this address holds a character that a URL cannot", at, hint)
