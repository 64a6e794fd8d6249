"""What the `templater` key of a release's layers asks for: patches, placement, and rules to ignore."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from templater.findings import IGNORABLE_RULES, NO_OBJECT, RULES, Ignores, Subject, joined_ignores
from templater.kube.manifest import Manifest
from templater.kube.workloads import POD_KINDS
from templater.origins import Origin
from templater.pipeline.object_keys import EVERYTHING, KeyUse, has_wildcard, key_use, matching
from templater.values.layers import OWN_KEY, Layer, user_values
from templater.values.merge import merge
from templater.wording import suggest
from templater.yamlio.nodes import origin
from templater.yamlio.shape import ConfigField

_SECTIONS = ("patches", "placement", "ignore")


class ReleaseEdits:
    """Reads the key from the layers that have it, lowest first. A mistake in its form is an error at its line."""

    def __init__(self, defaults: Layer, layers: Sequence[Layer]) -> None:
        users = [layer for layer in layers if OWN_KEY in layer.tree]
        self._layers = [defaults, *users]
        for layer in self._layers:
            for section in _SECTIONS:
                _own(layer).only(*_SECTIONS)[section].map()
        self._patches = list(_patches_in_turn(self._layers))
        # Nulls stay, so that a narrower key can remove a rule that a wider one gives.
        layered = merge((defaults.tree, user_values(layer for layer in users if not _sets_a_patch(layer))))
        self._merged = _own(Layer(self._layers[-1].at, layered))
        self._ignored = {key: _rule_names(rules) for key, rules in self._merged["ignore"].entries()}
        self._placement = {key: rules for key, rules in self._merged["placement"].entries() if rules.map()}

    def patch(
        self, manifests: Sequence[Manifest], kube_version: str
    ) -> tuple[Sequence[Manifest], list[KeyUse], set[Subject]]:
        """The objects after each layer's patches, how the keys fared, and the objects that were dropped."""
        if not self._patches:
            return manifests, [], set()
        from templater.pipeline.patches import with_patches

        return with_patches(manifests, self._patches, kube_version)

    def place(self, manifests: Sequence[Manifest]) -> Sequence[Manifest]:
        """The objects, with the placement rules added to those that make pods."""
        if not self._placement:
            return manifests
        from templater.pipeline.placement import with_placement_rules

        return with_placement_rules(manifests, self._placement)

    def ignores(self, manifests: Sequence[Manifest]) -> Ignores:
        """The rules that are silenced for each of these objects."""
        by_ref: dict[str, list[Manifest]] = {}
        for manifest in manifests:
            by_ref.setdefault(manifest.ref, []).append(manifest)
        return joined_ignores(
            {manifest.subject: rules for ref in matching(key, by_ref) for manifest in by_ref[ref]}
            for key, rules in self._ignored.items()
        )

    @property
    def value_ignores(self) -> Ignores:
        """The rules that are silenced for this release's findings that have no object."""
        return {NO_OBJECT: self._ignored.get(EVERYTHING, frozenset())}

    def key_uses(self, manifests: Sequence[Manifest]) -> list[KeyUse]:
        """How the keys of `placement` and `ignore` fare among all the objects that the release has had."""
        workloads = [manifest for manifest in manifests if (manifest.group, manifest.kind) in POD_KINDS]
        return [*self._uses("placement", _refs(workloads)), *self._uses("ignore", _refs(manifests))]

    def _uses(self, section: str, refs: Collection[str]) -> Iterator[KeyUse]:
        typed = [
            (layer, key, value)
            for layer in self._layers
            for key, value in _own(layer)[section].entries()
            if not has_wildcard(key)
        ]
        removed = {key for _, key, value in typed if value and not self._merged[section][key]}
        for layer, key, _ in typed:
            at = origin(key) or layer.at
            yield key_use(section, str(key), layer.at, at, matched=key in refs or key in removed, refs=refs)


def _own(layer: Layer) -> ConfigField:
    return ConfigField(layer.tree, layer.at)[OWN_KEY]


def _refs(manifests: Iterable[Manifest]) -> Collection[str]:
    return dict.fromkeys(manifest.ref for manifest in manifests)


def _sets_a_patch(layer: Layer) -> bool:
    return layer.assignment is not None and layer.assignment[0][:2] == (OWN_KEY, "patches")


def _patches_in_turn(layers: Sequence[Layer]) -> Iterator[tuple[Origin, str, ConfigField]]:
    """Each patch, after its layer and key. A run of `--set` pairs is one layer, as each sets only one field."""
    for are_pairs, run in groupby(layers, key=lambda layer: layer.assignment is not None):
        for group in [list(run)] if are_pairs else ([layer] for layer in run):
            places = {key: layer.at for layer in reversed(group) for key in _own(layer)["patches"].map()}
            for key, patch in _own(Layer(group[0].at, user_values(group)))["patches"].entries():
                yield places[key], key, patch


def _rule_names(rules: ConfigField) -> frozenset[str]:
    for item in rules.items():
        name = item.text()
        if name not in RULES:
            raise item.error(f"is {name}, which is not a rule", suggest(name, IGNORABLE_RULES))
        if name not in IGNORABLE_RULES:
            raise item.error(f"is {name}, which cannot be ignored", "remove it here, and correct what it reports")
    return frozenset(map(str, rules.texts()))
