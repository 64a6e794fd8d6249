"""What a values author got wrong: keys that nothing reads, and settings that change nothing."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import takewhile

from templater.checks.helm_values import HelmKeys, slips
from templater.findings import NO_OBJECT, Finding, found
from templater.kube.manifest import Manifest
from templater.origins import Origin, Path, dotted
from templater.sources.source import Source, Values
from templater.values.layers import Layer, stack
from templater.values.reads import Reads
from templater.wording import misspelt, nearest
from templater.yamlio.nodes import Node, dig, origin

_NOTHING = Reads()


class _Known:
    """What the charts that load a layer declare and read at one path."""

    def __init__(self, declared: list[Node], reads: list[Reads], helms: HelmKeys, referred: Reads) -> None:
        self.declared, self.reads, self.helms = declared, reads, helms
        self.referred = referred
        """What references read. Unlike a template's reads, these do not make a free-form map a closed one."""
        self.is_used_whole = referred.whole or any(node.whole for node in reads)
        self.is_leaf = not any(isinstance(node, dict) and node for node in (*declared, *reads))
        """Whether no chart names any key below, as for a free-form map declared `{}`."""
        self._children: dict[str, _Known] = {}

    def child(self, key: str) -> "_Known":
        if key not in self._children:
            self._children[key] = _Known(
                declared=[node[key] for node in self.declared if isinstance(node, dict) and key in node],
                reads=[node[key] for node in self.reads if key in node],
                helms=self.helms.child(key),
                referred=self.referred.get(key, _NOTHING),
            )
        return self._children[key]

    def names(self) -> list[str]:
        maps = (node for node in (*self.declared, *self.reads, self.referred) if isinstance(node, dict))
        return list({name: None for node in maps for name in node})


def referred_keys(targets: Iterable[Path]) -> Reads:
    """The keys that references to these paths read."""
    referred = Reads()
    for path in sorted(targets, key=dotted):  # hints list names in this order
        referred.add(map(str, takewhile(lambda step: isinstance(step, str), path)), whole=True)
    return referred


class KnownKeys:
    """The keys that some sources declare or read, or that a reference reads. One serves any number of layers."""

    def __init__(self, sources: Sequence[Source], referred: Reads = _NOTHING) -> None:
        self._ours = [source for source in sources if source.mentions is None]
        self._referred = referred
        self._helms = HelmKeys(
            declared=[source.defaults.tree for source in sources if source.mentions is not None],
            texts=[source.mentions for source in sources if source.mentions is not None],
        )

    @cached_property
    def _root(self) -> _Known:
        return _Known(
            declared=[source.defaults.tree for source in self._ours],
            reads=[known for source in self._ours for known in source.known_keys],
            helms=self._helms,
            referred=self._referred,
        )

    def unknown_in(self, layer: Layer) -> list[Finding]:
        """A finding for each other key of the layer."""
        helms = self._helms
        if helms.texts and not self._ours:
            keys = {key: value for key, value in layer.tree.items() if not _is_scratch(layer, key, value, helms)}
            return list(slips(_unreferred(keys, helms, self._referred), (), helms, layer.at))
        return list(_unknown(layer, layer.for_source.tree, (), self._root, None))


def unknown_keys_among(layer: Layer, declared: Node, reads: list[Reads], referred: Reads) -> list[Finding]:
    """The keys of a layer that are neither in a tree of defaults nor read."""
    root = _Known(declared=[declared], reads=reads, helms=HelmKeys(declared=[], texts=[]), referred=referred)
    return list(_unknown(layer, layer.tree, (), root, None))


def _unreferred(node: dict[str, Node], helms: HelmKeys, referred: Reads) -> dict[str, Node]:
    """The part of a map that is for the Helm charts alone."""
    if referred.whole:
        return {}
    kept = {}
    for key, value in node.items():
        if key not in referred:
            kept[key] = value
        elif isinstance(value, dict) and helms.child(key).declared:
            kept[key] = _unreferred(value, helms.child(key), referred[key])
    return kept


def _is_scratch(layer: Layer, key: str, value: Node, helms: HelmKeys) -> bool:
    return not helms.child(key).declared and _only_holds_anchors(layer, key, value)


def _unknown(layer: Layer, node: dict[str, Node], path: Path, known: _Known, above: _Known | None) -> Iterator[Finding]:
    if known.is_used_whole:
        return
    verdicts = None
    for key, value in node.items():
        child = known.child(key)
        if child.declared or child.reads:
            if isinstance(value, dict) and not child.is_leaf:
                yield from _unknown(layer, value, (*path, key), child, known)
        elif child.helms.declared:
            if isinstance(value, dict):
                yield from slips(_unreferred(value, child.helms, child.referred), (*path, key), child.helms, layer.at)
        elif key in known.referred:
            if isinstance(value, dict) and not known.helms.mention(key):
                yield from _unknown(layer, value, (*path, key), child, known)
        elif not (_only_holds_anchors(layer, key, value) or known.helms.mention(key)):
            verdicts = verdicts or _Verdicts(path, known, above)
            yield verdicts.on(key, origin(key) or layer.at)


class _Verdicts:
    """Tells a typo from an unused key among the keys of one map."""

    _MOST_COMPARISONS = 200_000

    def __init__(self, path: Path, known: _Known, above: _Known | None) -> None:
        self._path = path
        self._known = known
        self._siblings = known.names()
        self._helms_siblings = known.helms.names()
        self._comparisons = 0
        one_level_down = {
            key: (*path, sibling, key) for sibling in reversed(self._siblings) for key in known.child(sibling).names()
        }
        one_level_up = {key: (*path[:-1], key) for key in above.names()} if above else {}
        self._misplaced = one_level_down | one_level_up

    def on(self, key: str, at: Origin) -> Finding:
        field = dotted((*self._path, key))
        # Past this point a layer is for some other chart, and comparing all keys with all would take minutes.
        self._comparisons += len(self._siblings) + len(self._helms_siblings)
        siblings = [*self._siblings, *self._helms_siblings] if self._comparisons < self._MOST_COMPARISONS else []
        if hint := self._typo_hint(key, siblings):
            return found("values/typo", _UNREAD, at=at, hint=hint, field=field)
        hint = "remove it, or declare it in the chart's values.yaml"
        if self._comparisons < self._MOST_COMPARISONS // 20 and (match := nearest(key, siblings)):
            hint = f"did you mean {dotted((*self._path, match))}? If not, {hint}"
        return found("values/unused", _UNREAD, at=at, hint=hint, field=field)

    def _typo_hint(self, key: str, siblings: Sequence[str]) -> str | None:
        if match := misspelt(key, siblings):
            return f"did you mean {dotted((*self._path, match))}?"
        if key in self._misplaced:
            return f"did you mean {dotted(self._misplaced[key])}? Check the indentation"
        head, dot, rest = key.partition(".")
        if dot and rest.partition(".")[0] in self._known.child(head).names():
            return f"in a file a dot is part of the key; nest {rest} under {head}"
        return None


_UNREAD = "the chart does not declare this key, and no template reads it"


def _only_holds_anchors(layer: Layer, key: str, value: Node) -> bool:
    if id(value) in layer.aliased:
        # An alias is the very node that it names, which was typed on an earlier line.
        here, there = origin(key), origin(value)
        return not (here and there and (there.line or 0) < (here.line or 0))
    if not (layer.aliased and value and isinstance(value, dict | list)):
        return False
    entries = value.items() if isinstance(value, dict) else ((key, item) for item in value)
    return any(_only_holds_anchors(layer, *entry) for entry in entries)


def empty_overrides(defaults: Layer, layers: Sequence[Layer]) -> Iterator[Finding]:
    """Each `{}` that looks as if it cleared a map."""
    for count, layer in enumerate(layers, 1):
        values = None
        for path, at in layer.empty_maps:
            values = values or stack(defaults, layers[:count])
            if dig(values, path):
                message = "`{}` changes nothing here, as maps are merged key by key"
                hint = "write null to remove the map, or one of its keys"
                yield found("values/no-effect", message, at=at, hint=hint, field=dotted(path))


def unexpanded_templates(source: Source, values: Values, manifests: Sequence[Manifest]) -> Iterator[Finding]:
    """The values in effect that wait for Helm's `tpl`. The objects that hold one can ignore its warning."""
    templates = [
        template
        for layer in (() if source.expands_helm_templates else values.layers)
        for template in layer.helm_templates
        if dig(values.merged, template.path) is template.value
        and any(known.reaches(template.path) for known in source.known_keys)
    ]
    if not templates:
        return
    texts = [(manifest.subject, json.dumps(manifest.data)) for manifest in manifests]
    message = "this value holds a Helm template, which nothing here expands"
    hint = "write the value out; if another program expands it, annotate `templater/ignore: values/helm-template`"
    for path, value, opening in templates:
        holders = [subject for subject, text in texts if json.dumps(opening)[1:-1] in text]
        for subject in holders or [NO_OBJECT]:
            yield found(
                "values/helm-template", message, at=origin(value), hint=hint, subject=subject, field=dotted(path)
            )
