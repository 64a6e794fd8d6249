"""The rendered tree as it was at a commit."""

import io
import os

from templater.fleet.layout import Files, generated, is_copy
from templater.origins import Origin
from templater.programs import run

_HINT = "name a commit of the tree's repository; in CI, fetch it first (actions/checkout needs `fetch-depth: 0`)"
_SUBMODULE_MODE = "160000"


def files_at(reference: str, output: str) -> Files:
    """Our files at a commit of the repository that holds the tree, which a link may lead to."""
    folder = os.path.realpath(output)
    start = folder
    while not os.path.isdir(start):
        start = os.path.dirname(start)
    repository = _Repository(start, reference)
    blobs = {
        path: identifier
        for mode, identifier, path in repository.entries(repository.commit(), os.path.relpath(folder, repository.top))
        if mode.startswith("100") and path.count("/") == 2 and path.endswith(".yaml")
    }
    contents = zip(blobs, repository.contents(list(blobs.values())), strict=True)
    return {
        path: file.content
        for path, content in contents
        if (file := generated(content)) and not is_copy(path, file, blobs.__contains__)
    }


class _Repository:
    def __init__(self, folder: str, reference: str) -> None:
        self._reference = reference
        self.top = folder
        self.top = self._line("rev-parse", "--show-toplevel")

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return run(["git", *arguments], Origin(f"--base {self._reference}"), _HINT, stdin=stdin, cwd=self.top)

    def _line(self, *arguments: str) -> str:
        return os.fsdecode(self._git(*arguments)).removesuffix("\n")

    def commit(self) -> str:
        """What the reference names. In a submodule, that is the commit which the outer repository pinned then."""
        if outer_folder := self._line("rev-parse", "--show-superproject-working-tree"):
            outer = _Repository(outer_folder, self._reference)
            for mode, identifier, _ in outer.entries(outer.commit(), os.path.relpath(self.top, outer.top)):
                if mode == _SUBMODULE_MODE:
                    return identifier
        return self._line("rev-parse", "--verify", "--end-of-options", f"{self._reference}^{{commit}}")

    def entries(self, commit: str, folder: str) -> list[tuple[str, str, str]]:
        """The mode, id and path from `folder` of everything at or below it."""
        entries = []
        for line in os.fsdecode(self._git("ls-tree", "-r", "-z", commit, "--", f"./{folder}")).split("\0")[:-1]:
            details, _, name = line.partition("\t")
            mode, _, identifier = details.split()
            entries.append((mode, identifier, name.removeprefix(f"{folder}/")))
        return entries

    def contents(self, blobs: list[str]) -> list[bytes]:
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode()))
        # Each blob follows a line that ends in its size, and is followed by a newline.
        return [stream.read(int(stream.readline().split()[2]) + 1)[:-1] for _ in blobs]
