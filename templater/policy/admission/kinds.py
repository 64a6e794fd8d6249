"""The two front ends: Kubernetes' policies with their bindings, and Kyverno's."""

from collections.abc import Sequence

from templater.kube.manifest import Manifest
from templater.policy.admission.expressions import Variables, code_of, variables_of
from templater.policy.admission.matching import resource_match
from templater.policy.admission.model import AdmissionPolicy, Binding, Mutation, ParamRef, Validation
from templater.policy.refusals import refuse_keys, refused
from templater.policy.selectors import selector_of
from templater.yamlio.shape import ConfigField

_SHARED_KEYS = ("matchConstraints", "matchConditions", "variables", "failurePolicy")
_VALIDATING_KEYS = ("validations", "auditAnnotations")
_MUTATING_KEYS = ("mutations", "reinvocationPolicy")
_KYVERNO_KEYS = ("autogen", "evaluation", "webhookConfiguration", "targetMatchConstraints")
_CONTROLLERS = ("cronjobs", "daemonsets", "deployments", "jobs", "replicasets", "statefulsets")


def kubernetes_policy(manifest: Manifest, bindings: Sequence[Manifest]) -> AdmissionPolicy:
    """A ValidatingAdmissionPolicy or MutatingAdmissionPolicy, with the bindings that name it."""
    validates = "Validating" in manifest.kind
    spec = spec_of(manifest).only(*_SHARED_KEYS, *(_VALIDATING_KEYS if validates else _MUTATING_KEYS), "paramKind")
    kind = spec["paramKind"].only("apiVersion", "kind")
    return _shared(manifest, spec, conditions_see_variables=not validates)._replace(
        bindings=[_binding(spec_of(binding), validates) for binding in bindings],
        param_kind=(kind["apiVersion"].text(), kind["kind"].text()) if kind else None,
    )


def kyverno_policy(manifest: Manifest) -> AdmissionPolicy:
    """A ValidatingPolicy or MutatingPolicy, or its namespaced twin."""
    validates = "Validating" in manifest.kind
    own_keys = (*_VALIDATING_KEYS, "validationActions") if validates else _MUTATING_KEYS
    spec = spec_of(manifest).only(*_SHARED_KEYS, *own_keys, *_KYVERNO_KEYS)
    refuse_keys(spec, "targetMatchConstraints")
    mode = spec["evaluation"]["mode"]
    if mode.text("Kubernetes") != "Kubernetes":
        raise refused(f"the mode {mode.text()}", mode.at)
    policy = _shared(manifest, spec, conditions_see_variables=True)
    is_enabled = spec["evaluation"]["admission"]["enabled"].node != 0
    actions = spec["validationActions"]
    listed = spec["autogen"]["podControllers"]["controllers"]
    controllers = [name for name in _CONTROLLERS if not listed or name in listed.texts()]
    return policy._replace(
        bindings=[Binding(denies=not actions.items() or _denies(actions))] if is_enabled else [],
        controllers=controllers if policy.match.is_only_for_pods else (),
        namespace=manifest.namespace if manifest.kind.startswith("Namespaced") else None,
        sees_defaults=validates,
    )


def spec_of(manifest: Manifest) -> ConfigField:
    return ConfigField(manifest.tree, manifest.at)["spec"].required()


def _shared(manifest: Manifest, spec: ConfigField, *, conditions_see_variables: bool) -> AdmissionPolicy:
    spec["matchConstraints"].required()["resourceRules"].required()
    if not spec["auditAnnotations"]:
        spec["validations" if "Validating" in manifest.kind else "mutations"].required()
    variables = variables_of(spec["variables"])
    conditions = [item.only("name", "expression")["expression"] for item in spec["matchConditions"].items()]
    return AdmissionPolicy(
        manifest=manifest,
        match=resource_match(spec["matchConstraints"]),
        bindings=(),
        conditions=[code_of(field, variables if conditions_see_variables else {}) for field in conditions],
        validations=[_validation(item, variables) for item in spec["validations"].items()],
        mutations=[_mutation(item, variables) for item in spec["mutations"].items()],
        ignores_failures=spec["failurePolicy"].choice(("Fail", "Ignore"), "Fail") == "Ignore",
        runs_again=spec["reinvocationPolicy"].choice(("Never", "IfNeeded"), "Never") == "IfNeeded",
    )


def _validation(field: ConfigField, variables: Variables) -> Validation:
    field.only("expression", "message", "messageExpression", "reason")
    test = code_of(field["expression"], variables)
    return Validation(
        test=test,
        message=" ".join(field["message"].text("").split()) or f"failed expression: {test.source}",
        message_code=code_of(field["messageExpression"], variables) if field["messageExpression"].node else None,
    )


def _mutation(field: ConfigField, variables: Variables) -> Mutation:
    is_json_patch = field["patchType"].choice(("ApplyConfiguration", "JSONPatch")) == "JSONPatch"
    key = "jsonPatch" if is_json_patch else "applyConfiguration"
    patch = field.only("patchType", key)[key].required().only("expression")
    return Mutation(patch=code_of(patch["expression"], variables), is_json_patch=is_json_patch)


def _binding(spec: ConfigField, validates: bool) -> Binding:
    spec.only("policyName", "matchResources", "paramRef", *(["validationActions"] if validates else []))
    return Binding(
        match=resource_match(spec["matchResources"]),
        denies=not validates or _denies(spec["validationActions"].required()),
        params=_param_ref(spec["paramRef"]) if spec["paramRef"] else None,
    )


def _denies(actions: ConfigField) -> bool:
    return "Deny" in [item.choice(("Deny", "Warn", "Audit")) for item in actions.items()]


def _param_ref(field: ConfigField) -> ParamRef:
    field.only("name", "namespace", "selector", "parameterNotFoundAction")
    if bool(field["name"]) == bool(field["selector"]):
        raise field.error("must have exactly one of name and selector", "keep one")
    return ParamRef(
        name=field["name"].text(""),
        selector=selector_of(field["selector"]),
        namespace=field["namespace"].text(""),
        is_required=field["parameterNotFoundAction"].choice(("Allow", "Deny"), "Deny") == "Deny",
    )
