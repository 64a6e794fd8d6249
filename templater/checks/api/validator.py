"""A compiled schema, whose errors come out as problems with hints."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import jsonschema_rs

from templater.checks.api.formats import describe_format, format_test
from templater.checks.problem import Problem
from templater.checks.schema_errors import problems_of
from templater.kube.schemas import Schema, child_schema, resolved
from templater.origins import Path, dotted
from templater.wording import misspelt, suggest


class Validator:
    def __init__(self, root: Schema, definitions: dict[str, Schema], formats: Iterable[str], *, draft: int) -> None:
        self.root, self.definitions = root, definitions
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
        name, siblings = str(path[-1]), list(schemas[-1].get("properties", ()))
        if match := misspelt(name, siblings):
            return f"did you mean {match}?"
        if home := self._home(name, [(path[:depth], schema) for depth, schema in enumerate(schemas)]):
            return f"it belongs at {dotted(home)}"
        return suggest(name, siblings) or "remove it"

    def _home(self, name: str, ancestors: list[tuple[Path, Schema]]) -> Path | None:
        """The nearest place that has a field of this name, counting steps up and down the schema."""
        queue = deque([(*ancestors[-1], len(ancestors) - 1, 0)])
        while queue:
            path, schema, level, distance = queue.popleft()
            if name in schema.get("properties", ()):
                return (*path, name)
            if level > 0:
                queue.append((*ancestors[level - 1], level - 1, distance + 1))
            for field, child in schema.get("properties", {}).items() if distance < 5 else ():
                child, here = resolved(child, self.definitions), (*path, field)
                if "items" in child:
                    child, here = resolved(child["items"], self.definitions), (*here, 0)
                if "properties" in child and field not in ("status", "managedFields", "ownerReferences"):
                    queue.append((here, child, 0, distance + 1))
        return None
