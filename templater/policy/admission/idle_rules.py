"""Resource rules that a slip keeps from matching. The server takes any names there, and says nothing."""

from collections.abc import Collection, Iterator
from functools import cache

from templater.findings import Finding
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundle, bundled_versions
from templater.policy.admission.kinds import spec_of
from templater.policy.admission.request import plural_of
from templater.wording import misspelt


def idle_rules(manifest: Manifest) -> Iterator[Finding]:
    """A warning for each resource of a policy or binding that its groups lack, if it is near a built-in one."""
    key = "matchResources" if manifest.kind.endswith("Binding") else "matchConstraints"
    for index, rule in enumerate(spec_of(manifest)[key]["resourceRules"].items()):
        groups = rule["apiGroups"].texts()
        if any(map(_may_be_custom, groups)):
            continue
        for position, resource in enumerate(rule["resources"].texts()):
            if hint := _hint(resource.partition("/")[0], groups):
                path = ("spec", key, "resourceRules", index, "resources", position)
                message = f"these groups have no resource {resource}, so it matches nothing"
                yield manifest.finding("policy/unknown-kind", path, message, hint)


def _may_be_custom(group: str) -> bool:
    """A CRD's group has a dot."""
    return group == "*" or ("." in group and "/" not in group and group not in _resources_by_group())


def _hint(resource: str, groups: Collection[str]) -> str | None:
    known = _resources_by_group()
    served = [name for group in groups for name in known.get(group, ())]
    if resource in served:
        return None
    if homes := sorted(group for group, names in known.items() if resource in names):
        return f'it is in the group "{homes[0]}"'
    meant = plural_of(resource) if plural_of(resource) in served else misspelt(resource, served)
    return f"did you mean {meant}?" if meant else None


@cache
def _resources_by_group() -> dict[str, list[str]]:
    resources: dict[str, list[str]] = {}
    for name in bundle(bundled_versions()[-1]).kinds:
        api_version, _, kind = name.rpartition("/")
        resources.setdefault(api_version.rpartition("/")[0], []).append(plural_of(kind))
    return resources
