"""A compiled schema, whose errors come out as problems with hints."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import jsonschema_rs

from templater.checks.api.formats import describe_format, format_test
from templater.checks.problem import Problem
from templater.checks.schema_errors import problems_of
from templater.kube.schemas import Schema, child_schema, resolved
from templater.origins import Path, dotted
from templater.wording import misspelt, suggest

_FARTHEST_HOME = 5
_NEVER_A_HOME = ("status", "managedFields", "ownerReferences")


class _Place(NamedTuple):
    """A map of the schema. `depth` is how far up the search may still go from it."""

    path: Path
    schema: Schema
    depth: int = 0


class Validator:
    def __init__(self, root: Schema, definitions: dict[str, Schema], formats: Iterable[str], *, draft: int) -> None:
        self.root = root
        self.definitions = definitions
        kind = jsonschema_rs.Draft4Validator if draft == 4 else jsonschema_rs.Draft7Validator
        tests = {name: format_test(name) for name in formats}
        self._compiled = kind({**root, "definitions": definitions}, formats=tests, validate_formats=True, offline=True)

    def problems(self, data: Any) -> list[Problem]:
        if self._compiled.is_valid(data):
            return []
        found: dict[tuple[Path, bool], Problem] = {}
        for problem in problems_of(self._compiled.iter_errors(data), data, describe_format):
            if problem.rule == "unknown-field":
                problem = problem._replace(hint=self._unknown_field_hint(problem.path))
            # One problem a field is enough, and a wrong type explains any other.
            if (problem.path, problem.key) not in found or problem.rule == "type":
                found[problem.path, problem.key] = problem
        return list(found.values())

    def _unknown_field_hint(self, path: Path) -> str | None:
        schemas = [resolved(self.root, self.definitions)]
        for step in path[:-1]:
            schemas.append(resolved(child_schema(schemas[-1], step) or {}, self.definitions))
        name = str(path[-1])
        siblings = list(schemas[-1].get("properties", ()))
        if match := misspelt(name, siblings):
            return f"did you mean {match}?"
        ancestors = [_Place(path[:depth], schema, depth) for depth, schema in enumerate(schemas)]
        if home := self._home(name, ancestors):
            return f"it belongs at {dotted(home)}"
        return suggest(name, siblings) or "remove it"

    def _home(self, name: str, ancestors: list[_Place]) -> Path | None:
        """The nearest place that has a field of this name, counting steps up and down the schema."""
        queue = deque([(ancestors[-1], 0)])
        while queue:
            place, distance = queue.popleft()
            if name in place.schema.get("properties", ()):
                return (*place.path, name)
            if place.depth > 0:
                queue.append((ancestors[place.depth - 1], distance + 1))
            if distance < _FARTHEST_HOME:
                queue.extend((child, distance + 1) for child in self._maps_in(place))
        return None

    def _maps_in(self, place: _Place) -> Iterator[_Place]:
        """Its fields that are maps, and the first item of those that are lists of maps."""
        for field, declared in place.schema.get("properties", {}).items():
            schema = resolved(declared, self.definitions)
            path = (*place.path, field)
            if "items" in schema:
                schema = resolved(schema["items"], self.definitions)
                path = (*path, 0)
            if "properties" in schema and field not in _NEVER_A_HOME:
                yield _Place(path, schema)
