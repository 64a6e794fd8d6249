"""Runs a policy's validations, and says which field each denial is about."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from templater.cel.errors import CelError, Failed
from templater.findings import Finding
from templater.kube.manifest import Data
from templater.kube.secrets import secret_in
from templater.origins import Path
from templater.policy.admission.expressions import Code
from templater.policy.admission.model import Validation
from templater.policy.admission.request import Request, View
from templater.policy.admission.turns import Turn
from templater.yamlio.nodes import dig

_MOST_ITEMS_TRIED = 20


def denials(turn: Turn, request: Request) -> Iterator[Finding]:
    for validation in turn.policy.validations:
        test = validation.test
        try:
            if not turn.holds(test, request):
                yield turn.denial(request, _message(validation, turn, request), test.at, _blamed(test, turn, request))
        except Failed as error:
            message = f"{validation.message} (the expression {error})"
            yield from turn.failure(request, message, test.at, _blamed(test, turn, request))


def _params(turn: Turn) -> Data | None:
    return turn.params.stored if turn.params else None


def _message(validation: Validation, turn: Turn, request: Request) -> str:
    """As in Kubernetes, a `messageExpression` that gives no single line yields to the plain message."""
    if validation.message_code:
        inputs = request.inputs_for(_hidden(request.seen(turn.template, View.STORED)), _hidden(_params(turn)))
        with suppress(CelError):
            message = validation.message_code.expression.evaluate(inputs)
            if isinstance(message, str) and message.strip() and "\n" not in message.strip():
                return message.strip()
    return validation.message


def _hidden(data: Any) -> Any:
    """An object with no Secret's data in it: a Secret keeps its keys, and one that holds a Secret only its names."""
    if (place := secret_in(data)) is None:
        return data
    metadata = {key: value for key in ("name", "namespace", "labels") if (value := dig(data, ("metadata", key)))}
    names = {key: data[key] for key in ("apiVersion", "kind", "type") if key in data} | {"metadata": metadata}
    keys = {
        field: dict.fromkeys(data[field], "***")
        for field in ("data", "stringData")
        if isinstance(data.get(field), dict)
    }
    return names | keys if place == () else names


def _blamed(test: Code, turn: Turn, request: Request) -> Path:
    """The deepest field that the expression names, within the list items that break it alone."""
    params = _params(turn)

    def breaks(seen: Data) -> bool:
        with suppress(CelError):
            return not test.expression.holds(request.inputs_for(seen, params))
        return True

    return (*turn.template, *_path_in(request.seen(turn.template, View.STORED), test.names, breaks))


def _path_in(node: Any, names: Mapping[str, int], breaks: Callable[[Any], bool]) -> Path:
    """`breaks` judges the whole object with its argument in place of `node`."""
    if isinstance(node, list):
        index = next((index for index, item in enumerate(node[:_MOST_ITEMS_TRIED]) if breaks([item])), None)
        return () if index is None else (index, *_path_in(node[index], names, lambda item: breaks([item])))
    if not isinstance(node, dict) or not (keys := [key for key in node if key in names]):
        return ()
    key = max(keys, key=lambda key: (_depth(node[key], names), names[key]))
    return (key, *_path_in(node[key], names, lambda value: breaks(node | {key: value})))


def _depth(node: Any, names: Mapping[str, int]) -> int:
    if isinstance(node, list):
        return max((_depth(item, names) for item in node), default=0)
    if isinstance(node, dict):
        return max((1 + _depth(value, names) for key, value in node.items() if key in names), default=0)
    return 0
