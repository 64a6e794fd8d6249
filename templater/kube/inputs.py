"""Reads objects from files and folders."""

import os
from collections.abc import Iterable, Sequence

from templater import files
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest, manifests_of
from templater.origins import Origin
from templater.yamlio.reader import read_file

EXTENSIONS = (".yaml", ".yml", ".json")


def input_files(paths: Iterable[str]) -> list[str]:
    """Folders are searched for YAML and JSON files. A file named twice is read once."""
    by_full_path: dict[str, str] = {}
    for path in paths:
        for file in _files_at(path):
            by_full_path.setdefault(os.path.abspath(file), file)
    return list(by_full_path.values())


def _files_at(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    return [name for name in files.walk(path) if name.lower().endswith(EXTENSIONS)]


def read_manifests(paths: Sequence[str], *, may_be_empty: bool = False, repeats: bool = False) -> list[Manifest]:
    documents = (document for path in input_files(paths) for document in read_file(path, repeats=repeats))
    manifests = list(manifests_of(documents))
    if paths and not manifests and not may_be_empty:
        at = Origin(", ".join(map(files.shown, paths)))
        raise TemplaterError("there are no objects in the input", at, "if it comes from a pipe, did that command fail?")
    return manifests
