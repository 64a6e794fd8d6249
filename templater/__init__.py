"""Renders Kubernetes manifests from Jinja2 charts and layered values, and checks them."""

from typing import TYPE_CHECKING, Any

from templater.errors import TemplaterError, TemplaterWarning
from templater.findings import Finding

if TYPE_CHECKING:
    from templater.api import check, render

__version__ = "0.2.0"
__all__ = ["Finding", "TemplaterError", "TemplaterWarning", "check", "render"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without Jinja or the schemas.
    if name in ("check", "render"):
        from templater import api

        return getattr(api, name)
    raise AttributeError(f"module 'templater' has no attribute {name!r}")
