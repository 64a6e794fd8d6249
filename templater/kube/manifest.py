"""The one type that the stages pass: an object as plain data, with the place of each of its fields."""

from collections.abc import Iterable, Iterator
from typing import Any

from templater.errors import TemplaterError
from templater.findings import Finding, Subject, found
from templater.kube.kinds import CLUSTER_SCOPED
from templater.origins import BUILTIN_PREFIX, Origin, Path, dotted
from templater.yamlio.convert import Copier
from templater.yamlio.nodes import Node, dig, kind_of, locate, origin, origins, place, spell
from templater.yamlio.reader import Document

Data = dict[str, Any]
Identity = tuple[str, str, str, str]
"""Group, kind, namespace and name: what makes two objects the same one to a cluster."""


class Manifest:
    """`data` is for reading, and `tree` is the same object with origins. Neither may be changed.

    The names are empty where the object lacks them; the checks report that.
    """

    __slots__ = (
        "annotations",
        "api_version",
        "at",
        "data",
        "group",
        "has_nulls",
        "kind",
        "metadata",
        "name",
        "namespace",
        "size",
        "tree",
    )

    def __init__(self, tree: Node, at: Origin, copier: Copier | None = None, before: "Manifest | None" = None) -> None:
        copier = copier or Copier()
        nulls, size = copier.nulls, copier.size
        try:
            data = copier.recopy(tree, before.tree, before.data) if before else copier.copy(tree)
        except TemplaterError as error:
            raise TemplaterError(error.message, error.at or at, error.hint) from None
        self._hold(tree, at, data)
        self.has_nulls: bool = copier.nulls > nulls or bool(before and before.has_nulls)
        """It stays true after an edit that removes the last null."""
        self.size: int = copier.size - size + (before.size if before else 0)
        """About how many characters it takes as YAML, and at least those of its keys and strings."""

    def _hold(self, tree: Node, at: Origin, data: Data) -> None:
        self.tree, self.at, self.data = tree, at, data
        metadata = data.get("metadata")
        self.metadata: Data = metadata if type(metadata) is dict else {}
        annotations = self.metadata.get("annotations")
        self.annotations: Data = annotations if type(annotations) is dict else {}
        self.api_version, self.kind = _name(data.get("apiVersion")), _name(data.get("kind"))
        self.group = self.api_version.rpartition("/")[0]
        self.name = _name(self.metadata.get("name"))
        self.namespace = _name(self.metadata.get("namespace")) or "default"

    def edited(self, tree: Node) -> "Manifest":
        """The object after an edit of its tree, at the cost of what the edit touched."""
        return Manifest(tree, self.at, before=self)

    def reading(
        self, data: Data, tree: Node = None, at: Origin | None = None, *, has_nulls: bool = False
    ) -> "Manifest":
        """The same object as someone else reads it, such as the API server, which drops nulls."""
        other = Manifest.__new__(Manifest)
        other._hold(self.tree if tree is None else tree, at or self.at, data)
        other.has_nulls = has_nulls
        other.size = self.size
        return other

    @property
    def version(self) -> str:
        """Its `apiVersion` without the group."""
        return self.api_version.rpartition("/")[2]

    @property
    def ref(self) -> str:
        return f"{self.kind or '?'}/{self.shown_name}"

    @property
    def shown_name(self) -> str:
        return self.name or _name(self.metadata.get("generateName")) or "?"

    @property
    def subject(self) -> Subject:
        return Subject(self.ref, self.namespace)

    @property
    def identity(self) -> Identity:
        namespace = "" if (self.group, self.kind) in CLUSTER_SCOPED else self.namespace
        return self.group, self.kind, namespace, self.name

    @property
    def is_secret(self) -> bool:
        return self.kind == "Secret" and not self.group

    def annotation(self, name: str) -> str | None:
        return _name(self.annotations[name]) if name in self.annotations else None

    def origin(self, path: Path = (), *, key: bool = False) -> Origin:
        """A map or list that a built-in template made is blamed on a value in it, which its user can change.

        A field that is missing there is blamed on the name of the list item that lacks it, such as a sidecar.
        """
        at = locate(self.tree, path, key=key) or self.at
        if key or not path or not at.file.startswith(BUILTIN_PREFIX):
            return at
        if dig(self.tree, path) is not None:
            return self.supplier(path)
        items = (path[: index + 1] for index, step in enumerate(path) if isinstance(step, int))
        names = filter(None, (place(dig(self.tree, (*item, "name"))) for item in items))
        return max((at, *names), key=lambda candidate: candidate.rank)

    def supplier(self, path: Path) -> Origin:
        """The first value at or below `path` that came from the highest layer."""
        candidates = (locate(self.tree, path) or self.at, *origins(dig(self.tree, path)))
        return max(candidates, key=lambda at: at.rank)

    def finding(self, rule: str, path: Path, message: str, hint: str | None, *, key: bool = False) -> Finding:
        """A finding about a field, at the line of its value, or with `key` of its name."""
        return found(rule, message, at=self.origin(path, key=key), hint=hint, subject=self.subject, field=dotted(path))


def _name(value: Any) -> str:
    return value if type(value) is str else spell(value) if isinstance(value, int | float) else ""


def manifests_of(
    documents: Iterable[Document | tuple[Node, Origin]], copier: Copier | None = None
) -> Iterator[Manifest]:
    """The objects in YAML documents, with each `List` opened."""
    copier = copier or Copier()
    for root, at, *_ in documents:
        if not isinstance(root, dict):
            hint = "start each object with `---`, then its apiVersion and kind"
            raise TemplaterError(f"a document must be a Kubernetes object, not {kind_of(root)}", at, hint)
        kind = root.get("kind")
        if isinstance(kind, str) and kind.endswith("List") and _is_list(root):
            inherited = {"apiVersion": root.get("apiVersion"), "kind": kind.removesuffix("List")}
            items = [item for item in root.get("items") or () if item is not None]
            # The items of a typed list, such as a NodeList, do not repeat their kind.
            typed = [item if kind == "List" or not isinstance(item, dict) else inherited | item for item in items]
            yield from manifests_of(zip(typed, (origin(item) or at for item in items), strict=True), copier)
        else:
            yield Manifest(root, at, copier)


def _is_list(root: dict[str, Node]) -> bool:
    named = isinstance(root.get("metadata"), dict) and "name" in root["metadata"]
    return isinstance(root.get("items"), list | None) and (root["kind"] == "List" or ("items" in root and not named))
