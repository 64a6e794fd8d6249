"""What a reviewer needs of a CRD, whose schema can run to thousands of lines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from templater.diff.compare import MISSING, FieldChange, Named
from templater.yamlio.nodes import dig

_VERSIONS = ("spec", "versions")
_SCHEMA = ("schema", "openAPIV3Schema")
_ITEM_MARKS: dict[str | int, str] = {"items": "[]", "additionalProperties": ".*"}
_WEIGHTY_FIELDS = (("spec", "scope"), ("spec", "conversion", "strategy"))
_WEIGHTY_VERSION_FIELDS = (("served",), ("storage",))


class CrdChange(NamedTuple):
    """The fields are listed by version. One that comes or goes stands for all that are below it."""

    versions_added: list[str]
    versions_removed: list[str]
    fields_added: dict[str, list[str]]
    fields_removed: dict[str, list[str]]
    other_changes: int


def outline(crd: dict[str, Any]) -> dict[str, Any]:
    """The kind that a CRD defines, its scope and its versions."""
    versions = dig(crd, _VERSIONS)
    return {
        "group": dig(crd, ("spec", "group")),
        "kind": dig(crd, ("spec", "names", "kind")),
        "scope": dig(crd, ("spec", "scope")),
        "versions": [dig(version, ("name",)) for version in versions] if isinstance(versions, list) else [],
    }


def is_weighty(change: FieldChange) -> bool:
    """Whether it changes how objects are served or stored, and so is shown as it is."""
    return change.path in _WEIGHTY_FIELDS or (_is_in_version(change) and change.path[3:] in _WEIGHTY_VERSION_FIELDS)


def summed_up(changes: Sequence[FieldChange]) -> CrdChange:
    """The versions and fields that come or go, and a count of the other changes."""
    versions: dict[bool, list[str]] = {True: [], False: []}
    fields: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    others = 0
    for change in changes:
        is_added = change.old is MISSING
        comes_or_goes = _is_in_version(change) and (is_added or change.new is MISSING)
        if comes_or_goes and len(change.path) == 3:
            versions[is_added].append(str(change.path[2]))
        elif comes_or_goes and (names := _field_names(change)):
            fields[is_added].setdefault(str(change.path[2]), []).extend(names)
        else:
            others += 1
    return CrdChange(
        versions_added=versions[True],
        versions_removed=versions[False],
        fields_added=_shallowest_first(fields[True]),
        fields_removed=_shallowest_first(fields[False]),
        other_changes=others,
    )


def _is_in_version(change: FieldChange) -> bool:
    return change.path[:2] == _VERSIONS and len(change.path) > 2 and isinstance(change.path[2], Named)


def _shallowest_first(fields: dict[str, list[str]]) -> dict[str, list[str]]:
    return {version: sorted(names, key=lambda name: name.count(".")) for version, names in fields.items()}


def _field_names(change: FieldChange) -> list[str]:
    """The custom resource's fields that a part of a schema declares. Empty for a description, a default or a rule."""
    if change.path[3:5] != _SCHEMA:
        return []
    name, ends_in_field = "", False
    steps = iter(change.path[5:])
    for step in steps:
        if step in _ITEM_MARKS:
            name, ends_in_field = name + _ITEM_MARKS[step], False
        elif step != "properties":
            return []
        elif (key := next(steps, None)) is not None:
            name, ends_in_field = f"{name}.{key}", True
        else:
            declared = change.new if change.old is MISSING else change.old
            return [f"{name}.{key}".removeprefix(".") for key in declared] if isinstance(declared, dict) else []
    return [name.removeprefix(".")] if ends_in_field else []
