"""A chart's values.schema.json."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from templater.checks.schema_errors import problems_of
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.origins import Origin, dotted
from templater.sources.jinja_chart import SCHEMA_FILE, Chart
from templater.values.editor_schema import derive_schema
from templater.values.reads import Reads, everything
from templater.wording import suggest
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, dig, locate
from templater.yamlio.reader import read

_BASE = "file:///chart/"


@lru_cache(maxsize=256)
def _parse(source: str, file: str) -> Node:
    documents = read(source, file)
    return documents[0].root if documents else {}


def editor_schema(chart: Chart) -> Any:
    """The chart's own schema, else one derived from its values.yaml."""
    if chart.schema_text is None:
        return derive_schema(chart.defaults.tree, chart.defaults_text)
    return plain(_parse(chart.schema_text, chart.sources.shown(SCHEMA_FILE)))


def schema_findings(chart: Chart, values: dict[str, Node]) -> Iterator[Finding]:
    if chart.schema_text is None:
        return
    validator, data = _validator(chart), plain(values)
    for problem in problems_of(validator.iter_errors(data), data, lambda name: (f"must be a valid {name}", None)):
        at = locate(values, problem.path, key=problem.key) or chart.defaults.at
        hint = problem.hint or f"the rule is in {chart.sources.shown(SCHEMA_FILE)}"
        if problem.rule == "unknown-field":
            hint = suggest(str(problem.path[-1]), dig(schema_keys(chart), problem.path[:-1]) or ()) or hint
        yield Finding("error", "values/schema", problem.message, None, dotted(problem.path), at.file, at.line, hint)


@lru_cache(maxsize=256)
def _validator(chart: Chart) -> Any:
    import jsonschema_rs

    file = chart.sources.shown(SCHEMA_FILE)

    def retrieve(uri: str) -> Any:
        if not uri.startswith(_BASE):
            raise LookupError("only files of the chart can be referred to")
        path = uri.removeprefix(_BASE)
        return plain(_parse(chart.sources.text(path), chart.sources.shown(path)))

    schema = editor_schema(chart)
    if isinstance(schema, dict) and str(schema.get("$schema")).rstrip("#").endswith("//json-schema.org/schema"):
        del schema["$schema"]  # "the latest draft", which Helm's own docs use
    try:
        if not isinstance(schema, dict | bool):
            raise ValueError("it must be a JSON object")
        return jsonschema_rs.validator_for(schema, retriever=retrieve, base_uri=_BASE + SCHEMA_FILE)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        at = locate(_parse(chart.schema_text or "", file), getattr(error, "instance_path", ())) or Origin(file)
        hint = "correct the schema; a $ref may name this file or another of the chart, and never the network"
        raise TemplaterError(f"the schema cannot be used: {str(error).splitlines()[0]}", at, hint) from None


def schema_keys(chart: Chart) -> Reads:
    """The keys that the schema declares."""
    return _keys(chart.schema_text or "", chart.sources.shown(SCHEMA_FILE))


@lru_cache(maxsize=256)
def _keys(source: str, file: str) -> Reads:
    root = _parse(source, file)
    made: dict[int, Reads] = {}

    def parts(schema: Node) -> list[dict[str, Node]]:
        """A schema and those that it brings in for the same value."""
        found = {id(schema): schema} if isinstance(schema, dict) else {}
        queue = list(found.values())
        for part in queue:
            reference = part.get("$ref")
            others = (
                [dig(root, reference.split("/")[1:])] if isinstance(reference, str) and reference[:1] == "#" else []
            )
            others += [part.get("then"), part.get("else")]
            others += [
                item for name in ("allOf", "anyOf", "oneOf") if isinstance(part.get(name), list) for item in part[name]
            ]
            for other in others:
                if isinstance(other, dict) and id(other) not in found:
                    found[id(other)] = other
                    queue.append(other)
        return queue

    def keys(schema: Node) -> Reads:
        if id(schema) not in made:
            made[id(schema)] = reads = Reads()
            for part in parts(schema):
                reads.whole |= bool(part.get("patternProperties")) or isinstance(part.get("additionalProperties"), dict)
                reads.whole |= not str(part.get("$ref", "#")).startswith("#")  # another file may declare any key
                properties = part.get("properties")
                for name, child in properties.items() if isinstance(properties, dict) else ():
                    reads[name] = everything() if name in reads else keys(child)
        return made[id(schema)]

    return keys(root)
