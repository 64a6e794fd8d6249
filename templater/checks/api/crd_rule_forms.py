"""What the server requires of the CEL rules in a CRD. They are only parsed, which is quick; types are not checked."""

from collections.abc import Sequence
from functools import lru_cache

from templater.cel.errors import BadSyntax, CannotRun
from templater.cel.names import field_read, free_names
from templater.cel.tokens import reads, tokens_of
from templater.checks.api.crd_rules import field_steps, rule_language
from templater.checks.api.crd_values import names_in_rules
from templater.checks.api.custom import EMBEDDED, RULES
from templater.checks.api.rules import invalid, required
from templater.checks.problem import Problem, Problems
from templater.kube.manifest import Data
from templater.kube.schemas import Schema, child_schema
from templater.origins import Path
from templater.wording import suggest

_REASONS = ("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
_TEXT: Schema = {"type": "string"}
_OBJECT_FIELDS = {
    "apiVersion": _TEXT,
    "kind": _TEXT,
    "metadata": {"type": "object", "properties": {"name": _TEXT, "generateName": _TEXT}},
}


def malformed_rules(schema: Schema, path: Path, is_paired: bool) -> Problems:
    """`is_paired` says whether a value of this schema can be matched with its earlier version."""
    for index, rule in enumerate(schema[RULES]):
        at = (*path, RULES, index)
        for word in ("rule", "messageExpression"):
            if rule.get(word):
                yield from _expression(rule[word], schema, (*at, word))
        yield from _report(rule, schema, at)
        is_transition = reads(_tokens(rule["rule"]), "oldSelf")
        if is_transition and not is_paired:
            yield invalid((*at, "rule"), "cannot read oldSelf within a list that is not a map list")
        if "optionalOldSelf" in rule and not is_transition:
            yield invalid((*at, "optionalOldSelf"), "needs a rule that reads oldSelf")


def _report(rule: Data, schema: Schema, at: Path) -> Problems:
    message = rule.get("message", "").strip()
    if "\n" in message:
        yield invalid((*at, "message"), "must be one line")
    elif "\n" in rule["rule"].strip() and not message:
        yield required((*at, "message"), "for a rule of several lines")
    if rule.get("reason", _REASONS[0]) not in _REASONS:
        yield invalid((*at, "reason"), f"must be one of {', '.join(_REASONS)}")
    if not _leads_to_field(field_steps(rule.get("fieldPath", "")), schema):
        yield invalid((*at, "fieldPath"), "must lead to a field of the schema, as in .a.b or .a['b.c']")


def _leads_to_field(steps: Path | None, schema: Schema | None) -> bool:
    for step in steps or ():
        schema = schema and child_schema(schema, step)
    return steps is not None and schema is not None


@lru_cache(maxsize=1024)
def _tokens(source: str) -> Sequence[str]:
    return tokens_of(source)


@lru_cache(maxsize=1024)
def _reads_of_self(source: str) -> Sequence[int]:
    tokens = _tokens(source)
    return [index for index in free_names(tokens) if tokens[index] == "self"]


@lru_cache(maxsize=1024)
def _syntax_error(source: str) -> str | None:
    try:
        rule_language().parse(source)
    except BadSyntax as error:
        return str(error)
    except CannotRun:
        pass  # the server takes deeper nesting
    return None


def _expression(source: str, schema: Schema, path: Path) -> Problems:
    if error := _syntax_error(source):
        yield Problem("invalid", path, error, "correct the expression")
        return
    for index in _reads_of_self(source):
        yield from _undeclared_field(_tokens(source), index, schema, path)


def _undeclared_field(tokens: Sequence[str], index: int, schema: Schema, path: Path) -> Problems:
    """Follows the fields that are read of the name at `index`, for as long as the schema declares some."""
    while schema.get("type") == "object" and schema.get("properties") and not schema.get("additionalProperties"):
        if not (name := field_read(tokens, index)):
            return
        fields = {spelt: field for key, field in schema["properties"].items() for spelt in names_in_rules(key)}
        if schema.get(EMBEDDED):
            fields |= _OBJECT_FIELDS | ({"metadata": {}} if "properties" in fields.get("metadata", ()) else {})
        if name not in fields:
            yield Problem("invalid", path, f"reads {name}, which the schema does not declare", suggest(name, fields))
            return
        schema, index = fields[name], tokens.index(name, index + 1)
