"""Stands in for the API server: reads one object and says what is wrong with it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from templater.checks.api import metadata, pods
from templater.checks.api.builtin import builtin_validator, custom_validator, kind_rules
from templater.checks.api.custom import RULES, schema_of, stops_rules
from templater.checks.api.gates import Gates, gates_of
from templater.checks.api.removals import removed_in
from templater.checks.api.rules import required
from templater.checks.api.storage_limit import too_large
from templater.checks.api.validator import Validator
from templater.checks.problem import Problem
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.kube.crds import SHARED_CRDS, Crds, is_crd, is_namespaced
from templater.kube.manifest import Manifest
from templater.kube.schemas import bundle, decoded, is_builtin_group
from templater.kube.workloads import POD_KINDS, Workload, borrows_template, workload_of
from templater.origins import Path, dotted
from templater.wording import misspelt, nearest, suggest
from templater.yamlio.convert import plain
from templater.yamlio.nodes import dig

NO_SCHEMA = "api/no-schema"

# The server decodes these parts, and then drops or never judges them. The last is behind a feature gate.
_UNJUDGED = re.compile(
    r"^status\b|\.metric\.selector|\.dataSource(Ref)?\.|\.metadata\.ownerReferences"
    r"|\.jobTemplate\.metadata|\.volumeClaimTemplates\[\d+\]\.metadata\.finalizers"
    r"|\.clusterTrustBundle\.labelSelector"
)


class Verdict(NamedTuple):
    """What the server makes of one object."""

    findings: list[Finding]
    read: Manifest | None
    """The object as the server reads it, if its shape can be relied on: right types, nothing missing, no nulls."""
    workload: Workload | None


class Server:
    """An API server of one bundled version."""

    def __init__(self, version: str) -> None:
        self.version, self._kinds = version, bundle(version).kinds
        self._gates = gates_of(version)
        self._judge_crd = lru_cache(maxsize=SHARED_CRDS)(lambda crd: self._judge(crd, {}))

    def judge(self, manifest: Manifest, crds: Crds) -> Verdict:
        """What the server would say to the creation of an object, given these CRDs."""
        return self._judge_crd(manifest) if is_crd(manifest) else self._judge(manifest, crds)

    def _judge(self, manifest: Manifest, crds: Crds) -> Verdict:
        definition = self._kinds.get(f"{manifest.api_version}/{manifest.kind}")
        if not definition:
            return self._judge_custom(manifest, crds)
        read, problems = _read(manifest, builtin_validator(self.version, definition))
        if read:
            for rule in kind_rules(self.version, definition):
                problems += rule(read)
        if read and is_crd(manifest):
            from templater.checks.api.crd_schemas import malformed_schemas

            shape = builtin_validator(self.version, "apiextensions.v1.JSONSchemaProps")
            problems += malformed_schemas(read, shape, manifest.has_nulls)
        return _verdict(manifest, read, problems, crds, self._gates)

    def _judge_custom(self, manifest: Manifest, crds: Crds) -> Verdict:
        if refusal := self._not_served(manifest, crds):
            return Verdict(_findings(manifest, [refusal]), read=None, workload=None)
        read, problems = _read(manifest, self._custom_validator(manifest))
        by_schema = self._against_crd(manifest, crds)
        verdict = _verdict(manifest, read, problems, crds, self._gates, by_schema)
        by_rules = [] if stops_rules(by_schema) else _broken_rules(manifest, crds)
        return verdict._replace(findings=[*verdict.findings, *by_rules])

    def _custom_validator(self, manifest: Manifest) -> Validator:
        pod_kind = None if borrows_template(manifest) else POD_KINDS.get((manifest.group, manifest.kind))
        return custom_validator(self.version, pod_kind)

    def decoded(self, manifest: Manifest) -> Manifest | None:
        """Any object as the server reads it, whatever rules it breaks. None if its shape cannot be relied on."""
        if definition := self._kinds.get(f"{manifest.api_version}/{manifest.kind}"):
            return _read(manifest, builtin_validator(self.version, definition))[0]
        if is_builtin_group(manifest.group, self.version):
            return None
        return _read(manifest, self._custom_validator(manifest))[0]

    def read(self, manifest: Manifest) -> Manifest:
        """An object of a built-in kind that has a v1, as the server reads it, whatever rules it breaks."""
        definition = self._kinds[f"{manifest.group}/v1/{manifest.kind}".removeprefix("/")]
        read, problems = _read(manifest, builtin_validator(self.version, definition))
        if read is None:
            _, path, message, hint, _ = next(filter(_is_unreadable, problems))
            raise TemplaterError(f"{manifest.ref} {dotted(path)} {message}", manifest.origin(path), hint)
        return read

    def _against_crd(self, manifest: Manifest, crds: Crds) -> list[Problem]:
        if not (crd := crds.get((manifest.group, manifest.kind))):
            message = f"a CRD of the group {manifest.group} is not given, so objects are only partly checked"
            hint = "give it with --crd, under `crds` in fleet.yaml, or in the chart's crds/"
            return [Problem("no-schema", ("apiVersion",), message, hint)]
        return schema_of(crd, manifest.version).problems(manifest.data)

    def _not_served(self, manifest: Manifest, crds: Crds) -> Problem | None:
        group, kind, api_version = manifest.group, manifest.kind, manifest.api_version
        if not (api_version and kind):
            return required(("kind" if api_version else "apiVersion",), "in every Kubernetes object")
        if crd := crds.get((group, kind)):
            if manifest.version in crd.served:
                return None
            hint = suggest(api_version, [f"{group}/{version}" for version in crd.served])
            return Problem("unknown-kind", ("apiVersion",), f"the CRD of {kind} does not serve {api_version}", hint)
        if not is_builtin_group(group, self.version):
            if match := misspelt(kind, [known for its_group, known in crds if its_group == group]):
                return Problem("unknown-kind", ("kind",), f"{group} has no kind {kind}", f"did you mean {match}?")
            return None
        served = sorted((name.rpartition("/")[0] for name in self._kinds if name.endswith(f"/{kind}")), key=_stability)
        hint = f"use {served[0]}" if served else None
        if removed := removed_in(api_version, kind, self.version):
            message = f"{kind} was removed from {api_version} in Kubernetes {removed}"
            return Problem("removed-version", ("apiVersion",), message, hint or "it has no successor")
        message = f"Kubernetes {self.version} has no {kind} in {api_version}"
        if served:
            return Problem("unknown-kind", ("apiVersion",), message, hint)
        kinds = dict.fromkeys(name.rpartition("/")[2] for name in self._kinds)
        return Problem("unknown-kind", ("kind",), message, suggest(kind, kinds))


@cache
def server_of(version: str) -> Server:
    """The one server of a bundled version."""
    return Server(version)


def _broken_rules(manifest: Manifest, crds: Crds) -> list[Finding]:
    crd = crds.get((manifest.group, manifest.kind))
    if not crd or RULES.encode() not in crd.document:
        return []
    from templater.checks.api.crd_rules import broken_rules

    return broken_rules(schema_of(crd, manifest.version), manifest)


def _verdict(
    manifest: Manifest,
    read: Manifest | None,
    problems: list[Problem],
    crds: Crds,
    gates: Gates,
    by_crd: Sequence[Problem] = (),
) -> Verdict:
    """Adds the rules that hold for every kind: those of metadata, of size, and of any pod."""
    workload = workload_of(read) if read else None
    every = [
        *problems,
        *(metadata.object_metadata(read, is_namespaced(read, crds), gates) if read else ()),
        *too_large(manifest),
        *(pods.pod(workload, gates) if workload else ()),
        *by_crd,
    ]
    return Verdict(_findings(manifest, every) if every else [], read, workload)


def _stability(api_version: str) -> tuple[bool, bool, bool]:
    return "alpha" in api_version, "beta" in api_version, not api_version.endswith("v2")


def _is_unreadable(problem: Problem) -> bool:
    """Whether the rules that relate fields cannot go on. None of them reads an image, or an owner's uid or version."""
    return problem.rule == "type" or (
        problem.rule == "required" and problem.path[-1:] not in (("image",), ("uid",), ("apiVersion",))
    )


def _read(manifest: Manifest, validator: Validator) -> tuple[Manifest | None, list[Problem]]:
    if manifest.has_nulls:
        manifest = manifest.reading(decoded(manifest.data, validator.root, validator.definitions))
    if not (problems := validator.problems(manifest.data)):
        return manifest, problems
    problems = [
        item for item in problems if item.rule in ("type", "unknown-field") or not _UNJUDGED.search(dotted(item.path))
    ]
    if any(map(_is_unreadable, problems)):
        return None, problems
    if unknown := [problem.path for problem in problems if problem.rule == "unknown-field"]:
        data = plain(manifest.data)
        for path in unknown:
            del dig(data, path[:-1])[path[-1]]
        manifest = manifest.reading(data)
    return manifest, problems


def _findings(manifest: Manifest, problems: list[Problem]) -> list[Finding]:
    found: dict[object, Finding] = {}
    for rule, path, message, hint, key in problems:
        if (path, key) not in found:
            if rule == "required" and path[-1:] == ("image",) and (meant := _meant_container(manifest, path)):
                hint = f"add it, or did you mean the container {meant}?"
            found[path, key] = manifest.finding(f"api/{rule}", path, message, hint, key=key)
    return list(found.values())


def _meant_container(manifest: Manifest, image: Path) -> str | None:
    """A patch that misnames a container adds a new one, which has no image."""
    name, containers = dig(manifest.data, (*image[:-1], "name")), dig(manifest.data, image[:-2])
    if not isinstance(name, str) or not isinstance(containers, list):
        return None
    others = [str(dig(item, ("name",))) for item in containers if dig(item, ("image",))]
    return others[0] if len(others) == 1 else nearest(name, others)
