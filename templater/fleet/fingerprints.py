"""Digests of everything that can change a finished release, as the keys of the cache."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from templater import files
from templater.cache import digest
from templater.errors import TemplaterError
from templater.fleet.model import ReleaseInstance
from templater.kube.crds import Crd
from templater.kube.inputs import input_files
from templater.origins import Path
from templater.pipeline.release import Release
from templater.pipeline.settings import Settings
from templater.sources.source import Source
from templater.values.layers import Layer
from templater.yamlio.nodes import Node, Unresolved, place
from templater.yamlio.tags import File, Reference

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


@cache
def _own_code() -> str:
    """templater's files, since its version number is the same at every commit between two releases."""
    paths = [path for path in files.walk(_PACKAGE) if "__pycache__" not in path]
    return digest(part for path in paths for part in (path.removeprefix(_PACKAGE), files.read_bytes(path)))


def of_settings(settings: Settings, policy_paths: Sequence[str]) -> str:
    """What an environment gives to all its releases."""
    policies = [part for path in input_files(policy_paths) for part in (path, files.read_bytes(path))]
    crds = [of_crd(crd) for crd in settings.crds.values()]
    switches = (settings.cluster, bool(settings.nodes), settings.check_values, settings.check_objects)
    return digest([_own_code(), repr(switches), digest(policies), digest(crds)])


def of_release(instance: ReleaseInstance, release: Release, settings_digest: str) -> str:
    """All that goes into a release, but for what the others of its environment provide."""
    entry = (instance.folder, instance.chart_at, instance.secrets, _described(list(release.info)))
    verdicts = [release.judged.get(layer) for layer in release.layers]
    layers = [*map(_of_layer, release.layers), *_of_included(release)]
    return digest(["release", settings_digest, release.source.digest, repr(entry), repr(verdicts), *layers])


def _of_included(release: Release) -> Iterator[str]:
    """The files that `!file` names. One that cannot be read does no harm while its reference is overridden."""
    if not (tags := [tag for layer in release.layers for tag in layer.references if isinstance(tag, File)]):
        return
    from templater.pipeline.references import surroundings

    text_of = surroundings(release.source, release.info, release.fleet_folder).text_of
    for tag in tags:
        try:
            yield digest([text_of(tag)])
        except TemplaterError:
            yield "unreadable"


def of_verdict(layer: Layer, sources: Sequence[Source], targets: Iterable[Path]) -> str:
    """All that goes into the verdict on a layer's keys."""
    referred = digest(sorted(map(json.dumps, targets)))
    return digest(["verdict", _own_code(), _of_layer(layer), referred, *(source.digest for source in sources)])


@lru_cache(maxsize=1024)
def of_crd(crd: Crd) -> str:
    return digest([crd.document, repr(crd.at), crd.release])


@lru_cache(maxsize=1024)
def _of_layer(layer: Layer) -> str:
    assigned = layer.assignment[0] if layer.assignment else None
    return digest([json.dumps([layer.at, assigned, len(layer.aliased), _described(layer.tree)])])


def _described(node: Node) -> list[Any]:
    """A value with its type, spelling and line, any of which may show in an object or a finding."""
    return [type(node).__name__, place(node), *_contents(node)]


def _contents(node: Node) -> Iterator[Any]:
    if isinstance(node, dict):
        yield from (_described(part) for entry in node.items() for part in entry)
    elif isinstance(node, list | tuple):
        yield from map(_described, node)
    elif isinstance(node, Reference):
        yield node.argument
    elif isinstance(node, Unresolved):
        yield from map(_described, node.parts)
    else:
        yield from (str(node), json.dumps(node))
