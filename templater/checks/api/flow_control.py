"""Flow schemas and priority levels, which share out the API server."""

import math

from templater.checks.api.rules import (
    NOT_NEGATIVE,
    REQUIRED,
    Fields,
    Tables,
    between,
    conflict,
    each,
    filled,
    form,
    in_form,
    invalid,
    lone_wildcards,
    one_of,
    only_for,
    required,
)
from templater.checks.problem import Problems
from templater.kube.manifest import Data, Manifest
from templater.origins import Path

_VERBS = REQUIRED | each(one_of("get list create update delete deletecollection patch watch proxy *"))
_SUBJECTS = {"ServiceAccount": "serviceAccount", "User": "user", "Group": "group"}
_HASH_BITS = 60
_LISTS = ("verbs", "apiGroups", "resources", "namespaces", "nonResourceURLs")

_FIELDS: Fields = {
    "flowcontrol.v1.FlowSchema": {"spec": REQUIRED},
    "flowcontrol.v1.FlowSchemaSpec": {"matchingPrecedence": between(0, 10000)},
    "flowcontrol.v1.FlowDistinguisherMethod": {"type": one_of("ByUser ByNamespace")},
    "flowcontrol.v1.PriorityLevelConfigurationReference": {"name": form("dns-subdomain")},
    "flowcontrol.v1.PolicyRulesWithSubjects": {"subjects": REQUIRED},
    "flowcontrol.v1.Subject": {"kind": one_of(" ".join(_SUBJECTS))},
    "flowcontrol.v1.ServiceAccountSubject": {"namespace": form("dns-label")},
    "flowcontrol.v1.ResourcePolicyRule": {"verbs": _VERBS, "apiGroups": REQUIRED, "resources": REQUIRED},
    "flowcontrol.v1.NonResourcePolicyRule": {"verbs": _VERBS, "nonResourceURLs": REQUIRED | each(form("url-pattern"))},
    "flowcontrol.v1.PriorityLevelConfiguration": {"spec": REQUIRED},
    "flowcontrol.v1.PriorityLevelConfigurationSpec": {"type": one_of("Limited Exempt")},
    "flowcontrol.v1.LimitedPriorityLevelConfiguration": {
        "limitResponse": REQUIRED,
        "nominalConcurrencyShares": NOT_NEGATIVE,
        "borrowingLimitPercent": NOT_NEGATIVE,
        "lendablePercent": between(0, 100),
    },
    "flowcontrol.v1.LimitResponse": {"type": one_of("Queue Reject")},
    "flowcontrol.v1.QueuingConfiguration": dict.fromkeys(("queues", "handSize", "queueLengthLimit"), NOT_NEGATIVE),
}


def _flow_schema(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    if spec.get("matchingPrecedence") == 1 and manifest.name != "exempt":
        yield invalid(("spec", "matchingPrecedence"), "must be at least 2, as Kubernetes keeps 1 for `exempt`")
    for index, rule in enumerate(spec.get("rules", ())):
        path = ("spec", "rules", index)
        if not rule.get("resourceRules") and not rule.get("nonResourceRules"):
            yield required((*path, "resourceRules"), "unless there are nonResourceRules")
        for position, subject in enumerate(rule["subjects"]):
            yield from _subject(subject, (*path, "subjects", position))
        for field in ("resourceRules", "nonResourceRules"):
            for position, requests in enumerate(rule.get(field, ())):
                yield from _requests(requests, (*path, field, position))


def _subject(subject: Data, path: Path) -> Problems:
    yield from only_for(subject, "kind", _SUBJECTS, path)
    if (name := subject.get("serviceAccount", {}).get("name", "*")) != "*":
        yield from in_form("dns-subdomain", name, (*path, "serviceAccount", "name"))


def _requests(rule: Data, path: Path) -> Problems:
    yield from lone_wildcards(rule, _LISTS, path)
    if "resources" in rule and not rule.get("namespaces") and not rule.get("clusterScope"):
        yield required((*path, "namespaces"), "unless clusterScope is true")
    for index, name in enumerate(rule.get("namespaces", ())):
        if name != "*":
            yield from in_form("dns-label", name, (*path, "namespaces", index))


def _priority_level(manifest: Manifest) -> Problems:
    spec = manifest.data["spec"]
    yield from only_for(spec, "type", {"Limited": "limited"}, ("spec",))
    if "limited" in spec:
        if "exempt" in spec:
            yield conflict(("spec", "exempt"), "cannot be set beside limited")
        yield from _response(spec["limited"]["limitResponse"], ("spec", "limited", "limitResponse"))
    if (spec["type"] == "Exempt") != (manifest.name == "exempt"):
        yield invalid(("spec", "type"), "must be Exempt for the level named `exempt`, and Limited for any other")


def _response(response: Data, path: Path) -> Problems:
    yield from only_for(response, "type", {"Queue": "queuing"}, path)
    queuing = {"queues": 64, "handSize": 8} | filled(response.get("queuing", {}))
    if queuing["handSize"] > queuing["queues"]:
        yield conflict((*path, "queuing", "handSize"), "is above the number of queues", "lower it; unset, it is 8")
    elif math.log2(max(queuing["queues"], 1)) * queuing["handSize"] > _HASH_BITS:
        yield conflict((*path, "queuing", "handSize"), "is too large for so many queues", "lower either of them")


TABLES = Tables(
    fields=_FIELDS,
    kinds={
        "flowcontrol.v1.FlowSchema": _flow_schema,
        "flowcontrol.v1.PriorityLevelConfiguration": _priority_level,
    },
)
