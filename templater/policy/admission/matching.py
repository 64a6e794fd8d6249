"""Which objects a policy or a binding reaches. Each object is a CREATE."""

from collections.abc import Collection
from typing import NamedTuple

from templater.kube.affinity import NAMESPACE_NAME
from templater.kube.selectors import Selector, matches
from templater.policy.admission.request import Request
from templater.policy.selectors import selector_of
from templater.yamlio.shape import ConfigField

_OPERATIONS = ("*", "CREATE", "UPDATE", "DELETE", "CONNECT")


class ResourceRule(NamedTuple):
    groups: Collection[str]
    versions: Collection[str]
    resources: Collection[str]
    names: Collection[str]
    scope: str
    on_create: bool

    def fits_place(self, request: Request) -> bool:
        """All but the kind."""
        scope = "Namespaced" if request.namespace else "Cluster"
        is_named = not self.names or request.manifest.name in self.names
        return self.on_create and self.scope in ("*", scope) and is_named

    def fits(self, request: Request, is_exact: bool) -> bool:
        """Unless it `is_exact`, a rule for any served version of a kind reaches them all."""
        plural = request.plural
        if not any(name in ("*", "*/*", plural, f"{plural}/*") for name in self.resources):
            return False
        versions = [request.version] if is_exact or request.version in self.versions else request.served_versions
        return (
            ("*" in self.groups or request.manifest.group in self.groups)
            and ("*" in self.versions or any(version in self.versions for version in versions))
            and self.fits_place(request)
        )


class ResourceMatch(NamedTuple):
    """`matchConstraints` or `matchResources`. Without rules, any kind fits."""

    rules: tuple[ResourceRule, ...] = ()
    excluded: tuple[ResourceRule, ...] = ()
    objects: Selector = ()
    namespaces: Selector = ()
    is_exact: bool = False

    @property
    def is_only_for_pods(self) -> bool:
        """Whether Kyverno makes copies of it for controllers."""
        if len(self.rules) != 1 or self.excluded or self.objects:
            return False
        rule = self.rules[0]
        return (rule.groups, rule.versions, rule.resources) == ([""], ["v1"], ["pods"]) and not rule.names

    def fits_object(self, request: Request) -> bool:
        return (
            (not self.rules or any(rule.fits(request, self.is_exact) for rule in self.rules))
            and not any(rule.fits(request, self.is_exact) for rule in self.excluded)
            and matches(self.objects, request.labels)
        )

    def fits_namespace(self, request: Request) -> bool:
        """A selector does not limit objects that are in no namespace."""
        return (
            not self.namespaces
            or request.namespace_labels is None
            or matches(self.namespaces, request.namespace_labels)
        )

    def hangs_on_missing_namespace(self, request: Request) -> bool:
        """Whether labels that are not at hand could decide."""
        if not self.namespaces or request.knows_namespace:
            return False
        by_name = tuple(item for item in self.namespaces if item[0] == NAMESPACE_NAME)
        return by_name != self.namespaces and matches(by_name, {NAMESPACE_NAME: request.namespace})


def resource_match(field: ConfigField) -> ResourceMatch:
    field.only("resourceRules", "excludeResourceRules", "objectSelector", "namespaceSelector", "matchPolicy")
    return ResourceMatch(
        rules=tuple(map(_rule, field["resourceRules"].items())),
        excluded=tuple(map(_rule, field["excludeResourceRules"].items())),
        objects=selector_of(field["objectSelector"]),
        namespaces=selector_of(field["namespaceSelector"]),
        is_exact=field["matchPolicy"].choice(("Exact", "Equivalent"), "Equivalent") == "Exact",
    )


def _rule(field: ConfigField) -> ResourceRule:
    field.only("apiGroups", "apiVersions", "operations", "resources", "resourceNames", "scope")
    operations = [item.choice(_OPERATIONS) for item in field["operations"].required().items()]
    return ResourceRule(
        groups=field["apiGroups"].required().texts(),
        versions=field["apiVersions"].required().texts(),
        resources=field["resources"].required().texts(),
        names=field["resourceNames"].texts(),
        scope=field["scope"].choice(("*", "Cluster", "Namespaced"), "*"),
        on_create="*" in operations or "CREATE" in operations,
    )
