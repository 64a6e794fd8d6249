"""What all four kinds come to."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from templater.kube.manifest import Manifest
from templater.kube.selectors import Selector
from templater.policy.admission.expressions import Code
from templater.policy.admission.matching import ResourceMatch

ParamKind = tuple[str, str]
"""API version and kind."""


class Validation(NamedTuple):
    test: Code
    message: str
    message_code: Code | None


class Mutation(NamedTuple):
    patch: Code
    is_json_patch: bool


class ParamRef(NamedTuple):
    """How a binding picks the objects that are its policy's `params`."""

    name: str
    selector: Selector
    namespace: str
    """Empty for that of the object which is judged."""
    is_required: bool


class Binding(NamedTuple):
    match: ResourceMatch = ResourceMatch()
    denies: bool = True
    """Otherwise it only warns or audits."""
    params: ParamRef | None = None


class AdmissionPolicy(NamedTuple):
    """It has either validations or mutations."""

    manifest: Manifest
    match: ResourceMatch
    bindings: Sequence[Binding]
    conditions: Sequence[Code]
    validations: Sequence[Validation]
    mutations: Sequence[Mutation]
    ignores_failures: bool
    runs_again: bool
    """Whether it has a second turn if later policies change the object."""
    param_kind: ParamKind | None = None
    controllers: Collection[str] = ()
    """The resources whose pod templates it reaches as if they were pods."""
    namespace: str | None = None
    """The only one that it reaches."""
    sees_defaults: bool = True
