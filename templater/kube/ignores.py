"""The annotation with which an object silences rules for itself."""

from collections.abc import Iterable, Iterator

from templater.findings import RULES, Finding, Ignores, joined_ignores
from templater.kube.manifest import Manifest
from templater.wording import nearest

IGNORE_ANNOTATION = "templater/ignore"


def ignores_of(manifests: Iterable[Manifest]) -> Ignores:
    """The rules that objects silence for themselves, with their annotation."""
    annotated = [manifest for manifest in manifests if IGNORE_ANNOTATION in manifest.annotations]
    return joined_ignores({item.subject: frozenset(rules)} for item in annotated if (rules := _ignored(item)))


def _ignored(manifest: Manifest) -> list[str]:
    return (manifest.annotation(IGNORE_ANNOTATION) or "").replace(",", " ").split()


def idle_ignores(manifests: Iterable[Manifest]) -> Iterator[Finding]:
    """A warning for each name in an object's annotation that silences nothing."""
    for manifest in manifests:
        for name in _ignored(manifest):
            if name not in RULES:
                meant = nearest(name, RULES)
                message = f"there is no rule {name}"
                hint = f"did you mean {meant}?" if meant else "write the name that a finding shows in brackets"
            elif not RULES[name].can_be_ignored:
                message, hint = f"the rule {name} cannot be ignored", "remove it here, and follow that rule's own hint"
            else:
                continue
            yield manifest.finding("api/idle-ignore", ("metadata", "annotations", IGNORE_ANNOTATION), message, hint)
