"""The CEL of webhooks and admission policies. `tests/peers` puts the same objects to the real server."""

import pytest

import templater

PODS = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
HEAD = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "a"}}
PARAMS = {"apiVersion": "v1", "kind": "ConfigMap"}


def named(**expressions):
    return [{"name": name, "expression": expression} for name, expression in expressions.items()]


def policy(expression="true", message=None, **spec):
    validation = {"expression": expression} | ({"messageExpression": message} if message else {})
    usual = {"matchConstraints": {"resourceRules": [PODS]}, "validations": [validation]}
    return HEAD | {"kind": "ValidatingAdmissionPolicy", "spec": usual | spec}


def audit(expression):
    return policy(auditAnnotations=[{"key": "a", "valueExpression": expression}])


def webhook(expression, kind="ValidatingWebhookConfiguration"):
    hook = {
        "name": "a.example.com",
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "clientConfig": {"service": {"name": "a", "namespace": "a"}},
        "matchConditions": named(a=expression),
    }
    return HEAD | {"kind": kind, "webhooks": [hook]}


ACCEPTED = [
    webhook("request.dryRun"),
    webhook("namespaceObject.metadata.name != oldObject.metadata.name"),
    webhook("authorizer.requestResource.check('get').allowed()"),
    webhook("request.userInfo.groups.all(group, authorizer.group(group).resource('a').check('get').allowed())"),
    policy("!object.spec.paused"),
    policy("object.spec.?paused.orValue(false) == true"),
    policy("object.spec.all(key, value, key != value) // objet"),
    policy("object.spec.all((key), key != 'objet')"),
    policy("object.spec.all(request, request.any == 1)"),
    policy("object.spec.all(variables, variables.any == 1)"),
    policy("object.?spec.optMap(spec, spec.paused).hasValue()"),
    *(policy(f"type(object.spec) == {name}") for name in ("map", "null_type", "net.IP", "google.protobuf.Duration")),
    policy("google.protobuf.Duration{seconds: 1} == duration('1s')"),
    policy("sets.contains(object.a, [1]) && ip.isCanonical(object.b) && format.named('uri').hasValue()"),
    policy("isQuantity(object.spec.size)"),
    policy("params.data.on == 'yes'", paramKind=PARAMS, matchConditions=named(a="params != null")),
    policy("variables.b", "variables.c", variables=named(a="true", b="variables.a", c="'text'", d="object.spec")),
    policy(message="variables.why", variables=named(why="authorizer.path('/').check('get').reason()")),
    policy(message="'no ' + object.metadata.name"),
    policy(message="request.name"),
    audit("null"),
    audit("string(object.spec.replicas)"),
]
REFUSED = [
    (webhook("objet.spec == 1"), "reads objet, which is not defined", "did you mean object?"),
    (webhook("params == null", "MutatingWebhookConfiguration"), "reads params", "paramKind"),
    (webhook("request.object.spec == 1"), "reads request.object", "choose from"),
    (webhook("'true'"), "must give a bool, not string", None),
    (policy("params.data.on == 'yes'"), "reads params", "paramKind"),
    (policy("object.a.all(item, item > 0) && item > 0"), "reads item", ""),
    (policy("object.a.all(item, itme.startsWith('a'))"), "reads itme", ""),
    (policy("namespaceObject.labels.a == 'b'"), "reads namespaceObject.labels", "metadata"),
    (policy("variables.nope"), "reads variables.nope", None),
    (policy("variables.?isWbe.hasValue()", variables=named(isWeb="true")), "variables.isWbe", "did you mean isWeb?"),
    (policy(variables=named(a="variables.b", b="true")), "reads variables.b, which is not defined before it", None),
    (policy(variables=named(a="variables.a")), "reads variables.a", None),
    (policy("variables.a", variables=named(a="objet.paused")), "reads objet", "object"),
    (policy(variables=named(a="true"), matchConditions=named(b="variables.a")), "reads variables", "matchConditions"),
    (policy(message="authorizer.path('/').check('get').reason()"), "reads authorizer", "messageExpression"),
    (policy("size(object.spec.containers)"), "must give a bool, not int", None),
    (policy("object.spec.containers.map(item, item.name != '')"), "must give a bool, not list", None),
    (policy("object.spec.?paused"), "must give a bool, not optional_type", None),
    (policy("variables.a", variables=named(a="'text'")), "must give a bool, not string", None),
    (policy("object.spec.paused"), "must give a bool, but the server knows no field's type", "== true"),
    (policy("object.spec.?paused.orValue(false)"), "must give a bool, but", "== true"),
    (policy("variables.a", variables=named(a="object.spec.paused")), "must give a bool, but", "== true"),
    (policy(message="object.metadata.labels['why']"), "must give a string, but", "string("),
    (policy(message="null"), "must give a string, not null", None),
    (audit("object.spec.replicas > 1"), "must give a string or null, not bool", None),
]


@pytest.mark.parametrize("manifest", ACCEPTED)
def test_accepted(manifest):
    assert templater.check([manifest]) == []


@pytest.mark.parametrize(("manifest", "message", "hint"), REFUSED)
def test_a_mistake_is_one_finding(manifest, message, hint):
    [finding] = templater.check([manifest])

    assert finding.rule == "api/invalid"
    assert finding.field.lower().endswith("expression")
    assert message in finding.message
    assert finding.hint is None if hint is None else hint in finding.hint


def test_a_type_that_the_library_cannot_name_is_passed_over():
    assert templater.check([policy("{object.?spec: 1}")]) == []
