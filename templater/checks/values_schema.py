"""What a chart's values.schema.json says of the merged values."""

from collections.abc import Iterator

from templater.checks.schema_errors import problems_of
from templater.findings import Finding, found
from templater.origins import dotted
from templater.sources.source import Source
from templater.sources.subcharts import Use, charts_in_use, values_for_schema
from templater.wording import suggest
from templater.yamlio.convert import plain
from templater.yamlio.nodes import Node, dig, locate


def schema_findings(source: Source, values: dict[str, Node]) -> Iterator[Finding]:
    """Each error at the line of its value, by the schemas of the source and of the subcharts that are turned on."""
    for use in charts_in_use(source, values):
        yield from _findings(use)


def _findings(use: Use) -> Iterator[Finding]:
    if not (schema := use.source.schema):
        return
    values = values_for_schema(use, schema.declared)
    data = plain(values)
    for problem in problems_of(schema.validator.iter_errors(data), data, _describe_format):
        at = locate(values, problem.path, key=problem.key) or use.source.defaults.at
        hint = problem.hint or f"the rule is in {schema.file}"
        if problem.rule == "unknown-field":
            siblings = dig(schema.declared, problem.path[:-1]) or ()
            hint = suggest(str(problem.path[-1]), siblings) or hint
        yield found("values/schema", problem.message, at=at, hint=hint, field=dotted((*use.path, *problem.path)))


def _describe_format(name: str) -> tuple[str, None]:
    return f"must be a valid {name}", None
