"""Finds Secrets that have data, wherever in an object they stand."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from templater.errors import TemplaterError
from templater.origins import Path
from templater.yamlio.reader import read

_KIND = re.compile(r"Secret\b")


def may_hold_secret(text: str) -> bool:
    """A quick look at YAML or JSON, which spares most objects the search."""
    return "Secret" in text and _KIND.search(text) is not None


def is_secret_with_data(node: dict[str, Any]) -> bool:
    """A reference to a Secret has its kind too, but no data."""
    is_secret = node.get("kind") == "Secret" and "/" not in str(node.get("apiVersion")).lstrip("/")
    return is_secret and bool(node.get("data") or node.get("stringData"))


def secret_in(node: Any) -> Path | None:
    """The path to the first Secret with data, or to the YAML or JSON text that holds one. Empty for `node` itself."""
    return next(_secrets(node, ()), None)


def _secrets(node: Any, path: Path) -> Iterator[Path]:
    entries: Iterable[tuple[str | int, Any]] = ()
    if isinstance(node, str):
        if "kind" in node and may_hold_secret(node) and secret_in(_documents(node)) is not None:
            yield path
    elif isinstance(node, list):
        entries = enumerate(node)
    elif isinstance(node, dict):
        if is_secret_with_data(node):
            yield path
        elif node.get("kind") != "CustomResourceDefinition":  # its descriptions may show an example
            entries = node.items()
    for step, value in entries:
        yield from _secrets(value, (*path, step))


def _documents(text: str) -> list[Any]:
    """The maps and lists in a text. A script or a template, which is not YAML, has none."""
    roots = []
    for part in re.split(r"(?m)^---(?=\s)", text):
        try:
            roots += [document.root for document in read(part, "", repeats=True)]
        except TemplaterError:
            continue
    return [root for root in roots if isinstance(root, dict | list)]
