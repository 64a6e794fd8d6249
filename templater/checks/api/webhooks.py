"""How the server calls a webhook, whether for admission or for the conversion of a custom resource."""

from templater.checks.api.rules import PORT, REQUIRED, UNIQUE, each, exactly_one, form, invalid
from templater.checks.problem import Problems
from templater.kube.manifest import Data
from templater.origins import Path

CLIENT = {"url": form("webhook-url")}
SERVICE = {"path": form("service-path"), "port": PORT}
REVIEW_VERSIONS = REQUIRED | UNIQUE | each(form("service-name"))


def call(webhook: Data, versions_field: str, path: Path) -> Problems:
    """Whether it has one address, and takes a version of the request that the server can send."""
    yield from exactly_one(webhook["clientConfig"], ("service", "url"), (*path, "clientConfig"))
    if {"v1", "v1beta1"}.isdisjoint(webhook[versions_field]):
        yield invalid((*path, versions_field), "must hold v1 or v1beta1")
