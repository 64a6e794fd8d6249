"""What a rule does to an object that it matches: context, preconditions, then a patch or a foreach."""

from collections.abc import Callable
from typing import Any

from templater.kube.manifest import Manifest
from templater.kube.merging import UNKNOWN, shape_of
from templater.policy.kyverno.conditions import preconditions
from templater.policy.kyverno.images import images
from templater.policy.kyverno.match import namespace_of
from templater.policy.kyverno.strategic import anchored_merge, refuse_validation_anchors
from templater.policy.kyverno.variables import Unresolved, Variables, bare_expression, substitution
from templater.policy.refusals import refuse_keys
from templater.yamlio.convert import plain, same_data
from templater.yamlio.nodes import Node, dig, replaced
from templater.yamlio.shape import ConfigField

PATCHES = ("patchStrategicMerge", "patchesJson6902", "foreach")
_NEED_A_CLUSTER = ("apiCall", "configMap", "imageRegistry", "globalReference")


class Run:
    """One rule at work on one object. `template` is where the pod stands, in a rule that autogen copied."""

    def __init__(self, manifest: Manifest, template: tuple[str, ...], skipped: Callable[[Unresolved], None]) -> None:
        self.manifest = manifest
        self.tree = manifest.tree
        self.template = template
        self.skipped = skipped

    def settle(self) -> Manifest:
        """Makes the patches so far visible to variables. An object whose data is unchanged stays as it was."""
        if self.tree is not self.manifest.tree:
            changed = self.manifest.edited(self.tree)
            self.manifest = self.manifest if same_data(changed.data, self.manifest.data) else changed
            self.tree = self.manifest.tree
        return self.manifest

    def variables(self) -> Variables:
        """`request` and `images`, for the object as it is now."""
        manifest = self.settle()
        namespace = namespace_of(manifest)
        seen = manifest.data | {"metadata": ({"namespace": namespace} if namespace else {}) | manifest.metadata}
        if self.template:
            seen |= {part: dig(manifest.data, (*self.template, part)) or {} for part in ("metadata", "spec")}
        request = {"object": seen, "operation": "CREATE", "namespace": namespace, "name": manifest.name}
        return {"request": request, "images": images(manifest)}


Step = Callable[[Run, Variables], None]


def mutation(guards: ConfigField, patches: ConfigField, depth: int = 0) -> Step:
    """`guards` holds the context and preconditions: a rule, or an entry of a foreach."""
    context = [_context_entry(entry) for entry in guards["context"].items()]
    holds = preconditions(guards["preconditions"])
    given = [name for name in PATCHES if patches[name]]
    if len(given) != 1:
        raise patches.error(f"must have exactly one of {', '.join(PATCHES)}", "split it into several rules")
    patch = _patch(given[0], patches[given[0]], depth)

    def step(run: Run, variables: Variables) -> None:
        for name, evaluate in context:
            value = evaluate(variables)
            if value is not None:
                variables = variables | {name: value}
        try:
            if not holds(variables):
                return
        except Unresolved as error:
            run.skipped(error)
            return
        patch(run, variables)

    return step


def _context_entry(field: ConfigField) -> tuple[str, Callable[[Variables], Any]]:
    """A variable that fails and has no default stays undefined, which matters only if something reads it."""
    refuse_keys(field, *_NEED_A_CLUSTER)
    variable = field.only("name", "variable")["variable"].required().only("value", "jmesPath", "default")
    value = substitution(variable["value"].node, variable.at)
    default = substitution(variable["default"].node, variable.at)
    path = bare_expression(variable["jmesPath"].text(), variable["jmesPath"].at) if variable["jmesPath"] else None

    def evaluate(variables: Variables) -> Any:
        for attempt in (found, default):
            try:
                if (result := attempt(variables)) is not None:
                    return plain(result)
            except Unresolved:
                continue
        return None

    def found(variables: Variables) -> Any:
        data = plain(value(variables)) if variable["value"] or not path else variables
        return path(variables).search(data) if path else data

    return str(field["name"].text()), evaluate


def _patch(form: str, field: ConfigField, depth: int) -> Step:
    if form == "foreach":
        return _foreach([_loop(entry, depth) for entry in field.items()], outermost=not depth)
    if form == "patchesJson6902":
        from templater.policy.kyverno.json_patch import JsonPatch

        operations = JsonPatch(field)

        def apply_operations(run: Run, variables: Variables) -> None:
            run.tree = operations(run.tree, variables)

        return apply_operations
    refuse_validation_anchors(field.map())
    fill = substitution(field.node, field.at)

    def merge(run: Run, variables: Variables) -> None:
        shape = shape_of(run.manifest.api_version, run.manifest.kind) or UNKNOWN
        run.tree = anchored_merge(run.tree, replaced(None, run.template, fill(variables)), shape)

    return merge


def _foreach(loops: list[Step], outermost: bool) -> Step:
    def step(run: Run, variables: Variables) -> None:
        for loop in loops:
            loop(run, variables)
            if outermost:
                variables = variables | run.variables()

    return step


def _loop(field: ConfigField, depth: int) -> Step:
    field.only("list", "order", "context", "preconditions", *PATCHES)
    source = field["list"].text().strip()
    unbraced = source[2:-2] if source.startswith("{{") and source.endswith("}}") and source.count("{{") == 1 else source
    expression = bare_expression(unbraced, field["list"].at)
    usual = "Descending" if field["patchStrategicMerge"] else "Ascending"
    descending = field["order"].choice(("Ascending", "Descending"), usual) == "Descending"
    body = mutation(field, field, depth + 1)

    def step(run: Run, variables: Variables) -> None:
        found: Node = expression(variables).search(variables)
        elements = list(enumerate(found if isinstance(found, list) else [found]))
        if descending:
            elements.reverse()
        for index, element in elements:
            if element is not None:
                names = {
                    "element": element,
                    "elementIndex": index,
                    f"element{depth}": element,
                    f"elementIndex{depth}": index,
                }
                body(run, variables | names)

    return step
