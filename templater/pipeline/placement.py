"""Adds the named placement rules of the `templater` key to a release's workloads."""

from collections.abc import Iterator, Mapping, Sequence

from templater.edits.placement import with_field, with_placement
from templater.engine.library import call_macro
from templater.kube.manifest import Data, Manifest
from templater.kube.workloads import POD_KINDS, PodKind, borrows_template
from templater.origins import BUILTIN_PREFIX, Origin
from templater.pipeline.object_keys import has_wildcard, matching
from templater.values.merge import drop_nulls, merge
from templater.yamlio.convert import located, plain
from templater.yamlio.nodes import Map, Node, Seq, dig, place, placed
from templater.yamlio.shape import ConfigField

_ABOUT_PODS = ("podAntiAffinity", "podAffinity", "spread")
_SECTIONS = (*_ABOUT_PODS, "nodeAffinity", "tolerations")


def with_placement_rules(manifests: Sequence[Manifest], by_key: Mapping[str, ConfigField]) -> list[Manifest]:
    """The rules of all the keys that match a workload merge by name, and the narrowest key wins."""
    refs = {manifest.ref for manifest in manifests if _pod_kind(manifest)}
    rules_of: dict[str, list[ConfigField]] = {}
    for key in sorted(by_key, key=_narrowness):
        rules = by_key[key].only(*_SECTIONS)
        for ref in matching(key, refs):
            rules_of.setdefault(ref, []).append(rules)
    return [
        _placed(manifest, kind, rules_of[manifest.ref])
        if manifest.ref in rules_of and (kind := _pod_kind(manifest))
        else manifest
        for manifest in manifests
    ]


def _narrowness(key: str) -> tuple[bool, int]:
    return not has_wildcard(key), len(key.replace("*", ""))


def _pod_kind(manifest: Manifest) -> PodKind | None:
    kind = POD_KINDS.get((manifest.group, manifest.kind))
    has_pod = kind and isinstance(dig(manifest.data, (*kind.template, "spec")), dict)
    return kind if has_pod and not borrows_template(manifest) else None


def _placed(manifest: Manifest, kind: PodKind, matched: Sequence[ConfigField]) -> Manifest:
    narrowest = matched[-1]
    rules = ConfigField(drop_nulls(merge(field.node for field in matched)), narrowest.at, narrowest.path)
    path = (*kind.template, "spec")
    additions = list(_additions(rules, manifest, _own_selector(manifest, kind)))
    pod = with_placement(ConfigField(dig(manifest.tree, path), manifest.at, path), additions)
    return manifest.edited(with_field(ConfigField(manifest.tree, manifest.at), path, pod.node, rules.at).node)


def _own_selector(manifest: Manifest, kind: PodKind) -> Data:
    """What selects the workload's pods, as a rule's `labels` and `expressions`. Empty if nothing does."""
    selector = dig(manifest.data, (*kind.template[:-1], "selector"))
    if selector and isinstance(selector, dict):
        if manifest.kind == "ReplicationController":
            return {"labels": selector}
        parts = {"labels": selector.get("matchLabels"), "expressions": selector.get("matchExpressions")}
        return {name: part for name, part in parts.items() if part}
    if labels := dig(manifest.data, (*kind.template, "metadata", "labels")):
        return {"labels": labels}
    # These controllers label their pods with their own name.
    added = {"Job": "batch.kubernetes.io/job-name", "StackSet": "stackset"}.get(manifest.kind)
    return {"labels": {added: manifest.name}} if added and manifest.name else {}


def _additions(rules: ConfigField, manifest: Manifest, own: Data) -> Iterator[ConfigField]:
    """What the macros make of each rule. They get one at a time, so that all that they add names that rule's line."""
    for section in _SECTIONS:
        for name, rule in sorted(rules[section].entries(), key=lambda entry: entry[0]):
            fields = rule.map()
            if section in _ABOUT_PODS and not (rule["labels"].node or rule["expressions"].node):
                if not own:
                    # An empty selector would select every pod of the namespace.
                    hint = f"give them one with a patch, or remove the rule there: {manifest.ref}: {{{section}: null}}"
                    raise rule.error(f"is about the pods of {manifest.ref}, which have no labels", hint)
                fields = fields | located(own, rule.at)
            added = call_macro("placement.pod_spec", {section: {name: fields}}, {}, manifest.kind, at=rule.at)
            yield ConfigField(_blamed_on(rule.at, added), rule.at)


def _blamed_on(at: Origin, node: Node) -> Node:
    """A copy in which all that the user did not type comes from `at`."""
    typed = place(node)
    if typed and not typed.file.startswith(BUILTIN_PREFIX):
        return node
    if isinstance(node, dict):
        return placed(Map({_blamed_on(at, key): _blamed_on(at, value) for key, value in node.items()}), at)
    if isinstance(node, list | tuple):
        return placed(Seq(_blamed_on(at, item) for item in node), at)
    return located(plain(node), at)
