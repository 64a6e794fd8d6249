"""Calls a macro of the built-in libraries from Python."""

from functools import cache

from templater.engine.chart_files import library_files
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import template
from templater.engine.renderer import Renderer
from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX, Origin
from templater.yamlio.nodes import Node


@cache
def _renderer() -> Renderer:
    return Renderer(library_files())


def call_macro(name: str, *arguments: Node, at: Origin) -> Node:
    """What a macro such as `placement.pod_spec` returns. A mistake with no line of the user's is blamed on `at`."""
    call = template(f"result: {{{{ {name}(*arguments) }}}}", f"{BUILTIN_PREFIX}{name}", Role.DOCUMENTS)
    try:
        documents = _renderer().render([call], {"arguments": list(arguments)})
    except TemplaterError as error:
        is_users = error.at and not error.at.file.startswith(BUILTIN_PREFIX)
        raise TemplaterError(error.message, error.at if is_users else at, error.hint) from None
    return next((document.get("result") for document, _ in documents), None)
