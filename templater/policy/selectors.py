"""A label selector as a policy writes it."""

from templater.findings import Finding, found
from templater.kube.manifest import Manifest
from templater.kube.selectors import Selector, equalities
from templater.origins import Origin
from templater.yamlio.shape import ConfigField


def selector_of(field: ConfigField) -> Selector:
    """One that is absent matches everything."""
    return equalities(field.only("matchLabels", "matchExpressions")["matchLabels"].text_map()) + requirements_of(field)


def requirements_of(field: ConfigField) -> Selector:
    """Its `matchExpressions`."""
    return tuple(
        (
            item["key"].text(),
            item["operator"].choice(("In", "NotIn", "Exists", "DoesNotExist")),
            tuple(item["values"].texts()),
        )
        for item in field["matchExpressions"].items()
    )


def guessed(owner: str, at: Origin, manifest: Manifest, was_applied: bool) -> Finding:
    """The warning that the namespaceSelector of `owner` was judged without the object's Namespace."""
    message = (
        f"the namespaceSelector of {owner} cannot be judged without the Namespace {manifest.namespace}, "
        f"so the rule was {'applied' if was_applied else 'skipped'} as if that had no labels"
    )
    hint = "add that Namespace, with its labels, to the input or to a release of the environment"
    return found("policy/skipped", message, at=at, hint=hint, subject=manifest.subject)
