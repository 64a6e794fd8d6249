"""Which objects a rule reaches: `match` and `exclude`."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from templater.kube.affinity import NAMESPACE_NAME
from templater.kube.kinds import CLUSTER_SCOPED
from templater.kube.manifest import Manifest
from templater.kube.selectors import Labels, matches
from templater.kube.workloads import string_map
from templater.policy.kyverno.patterns import glob
from templater.policy.refusals import refuse_keys
from templater.policy.selectors import requirements_of
from templater.yamlio.shape import ConfigField

_NEEDS_A_USER = ("subjects", "roles", "clusterRoles")


class Subject(NamedTuple):
    """An object to match, with the labels of the namespaces at hand."""

    manifest: Manifest
    namespaces: Mapping[str, Labels]
    as_pod: Collection[str] = ()
    """The kinds that `Pod` stands for in a rule that autogen copied."""
    assumed: bool | None = None
    """The verdict on labels of a namespace that is not at hand. None takes it to have only its name."""


def namespace_of(manifest: Manifest) -> str:
    """Empty for an object that is in none."""
    return "" if (manifest.group, manifest.kind) in CLUSTER_SCOPED else manifest.namespace


def filters_of(field: ConfigField) -> list[ConfigField]:
    """Every filter of a `match` or `exclude`, in whichever form it is written."""
    return field["any"].items() + field["all"].items() + ([field] if field["resources"] else [])


def is_pod(kind: str) -> bool:
    return kind in ("Pod", "v1/Pod")


class _LabelTest:
    """A label selector whose matchLabels may hold globs."""

    def __init__(self, field: ConfigField) -> None:
        self._labels = field.only("matchLabels", "matchExpressions")["matchLabels"].text_map()
        self._expressions = requirements_of(field)

    def __call__(self, labels: Labels) -> bool:
        return _has_all(labels, self._labels) and matches(self._expressions, labels)

    def given_one_label(self, key: str, value: str, others_fit: bool) -> bool:
        """The verdict when one label is known, and `others_fit` stands in for any test of the rest."""
        wanted = {key: self._labels[key]} if key in self._labels else {}
        expressions = tuple(item for item in self._expressions if item[0] == key)
        tests_others = len(wanted) + len(expressions) < len(self._labels) + len(self._expressions)
        fits = _has_all({key: value}, wanted) and matches(expressions, {key: value})
        return fits and (others_fit or not tests_others)


def _fits_namespace(test: _LabelTest, name: str, subject: Subject) -> bool:
    if not name:
        return test({})
    if name in subject.namespaces or subject.assumed is None:
        return test({**subject.namespaces.get(name, {}), NAMESPACE_NAME: name})
    return test.given_one_label(NAMESPACE_NAME, name, others_fit=subject.assumed)


def _has_all(entries: Labels, wanted: Labels) -> bool:
    return all(any(glob(key, k) and glob(value, v) for k, v in entries.items()) for key, value in wanted.items())


def _is_kind(manifest: Manifest, kind: str, as_pod: Collection[str]) -> bool:
    """`kind` is `Kind`, `version/Kind` or `group/version/Kind`, and each part may be a glob."""
    if as_pod and is_pod(kind):
        return manifest.kind in as_pod
    patterns = kind.split("/")
    own = (manifest.group, manifest.version, manifest.kind)
    return len(patterns) <= len(own) and all(map(glob, reversed(patterns), reversed(own)))


class _Filter:
    def __init__(self, field: ConfigField) -> None:
        refuse_keys(field, *_NEEDS_A_USER)
        field = field.only("resources", "any", "all", *_NEEDS_A_USER)["resources"].required()
        field.only("kinds", "name", "names", "namespaces", "annotations", "selector", "namespaceSelector", "operations")
        self._kinds = field["kinds"].texts()
        self._namespaces = field["namespaces"].texts()
        self._name = field["name"].text("")
        self._names = field["names"].texts()
        self._annotations = field["annotations"].text_map()
        self._selector = _LabelTest(field["selector"]) if field["selector"] else None
        self._namespace_selector = _LabelTest(field["namespaceSelector"]) if field["namespaceSelector"] else None
        self.reads_namespace_labels = self._namespace_selector is not None
        self._on_create = "CREATE" in (field["operations"].texts() or ["CREATE"])
        self._verdicts: dict[tuple[object, ...], bool] = {}

    def _fits_kind(self, manifest: Manifest, as_pod: Collection[str]) -> bool:
        key = (manifest.api_version, manifest.kind, as_pod)
        if key not in self._verdicts:
            self._verdicts[key] = not self._kinds or any(_is_kind(manifest, kind, as_pod) for kind in self._kinds)
        return self._verdicts[key]

    def __call__(self, subject: Subject) -> bool:
        manifest = subject.manifest
        if not (self._on_create and self._fits_kind(manifest, subject.as_pod)):
            return False
        is_namespace = manifest.kind == "Namespace"
        namespace = manifest.name if is_namespace else namespace_of(manifest)
        name = manifest.name or str(manifest.metadata.get("generateName", ""))
        if self._namespace_selector and (
            is_namespace or not _fits_namespace(self._namespace_selector, namespace, subject)
        ):
            return False
        return (
            (not self._name or glob(self._name, name))
            and (not any(self._names) or any(glob(pattern, name) for pattern in self._names))
            and (not self._namespaces or any(glob(pattern, namespace) for pattern in self._namespaces))
            and (not self._annotations or _has_all(string_map(manifest.metadata.get("annotations")), self._annotations))
            and (not self._selector or self._selector(string_map(manifest.metadata.get("labels"))))
        )


class Match:
    """With no filter at all, as for a missing `exclude`, nothing fits."""

    def __init__(self, field: ConfigField) -> None:
        refuse_keys(field, *_NEEDS_A_USER)
        field.only("any", "all", "resources", *_NEEDS_A_USER)
        self._any = [_Filter(item) for item in field["any"].items()]
        self._all = [_Filter(item) for item in field["all"].items()]
        if not self._all and field["resources"].node:
            self._all = [_Filter(field)]
        self.reads_namespace_labels = any(test.reads_namespace_labels for test in (*self._any, *self._all))

    def __call__(self, subject: Subject) -> bool:
        if self._any:
            return any(test(subject) for test in self._any)
        return bool(self._all) and all(test(subject) for test in self._all)


def hangs_on_missing_namespace(match: Match, exclude: Match, subject: Subject) -> bool:
    """Whether the labels of a namespace that is not at hand could decide if a rule reaches the object."""
    if not (match.reads_namespace_labels or exclude.reads_namespace_labels):
        return False
    fitting, unfitting = subject._replace(assumed=True), subject._replace(assumed=False)
    may_reach = match(fitting) and not exclude(unfitting)
    must_reach = match(unfitting) and not exclude(fitting)
    return may_reach and not must_reach
