"""The rendered tree as it was at a commit."""

import io
import os

from templater.fleet.layout import Files, ours
from templater.origins import Origin
from templater.programs import run

_HINT = "name a commit of this repository; in CI, fetch it first (actions/checkout needs `fetch-depth: 0`)"


def files_at(reference: str, fleet_folder: str, output: str) -> Files:
    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        return run(["git", *arguments], Origin(f"--base {reference}"), _HINT, stdin=stdin, cwd=fleet_folder or None)

    commit = git("rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}").decode().strip()
    folder = os.path.relpath(output, fleet_folder or ".")
    blobs = {}
    for line in git("ls-tree", "-r", "-z", commit, "--", f"./{folder}/").decode(errors="replace").split("\0")[:-1]:
        details, _, name = line.partition("\t")
        path = name.removeprefix(f"{folder}/")
        if details.startswith("100") and path.count("/") == 2 and path.endswith(".yaml"):
            blobs[path] = details.split()[2]
    stream = io.BytesIO(git("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs.values()).encode()))
    files = {}
    for path in blobs:
        content = stream.read(int(stream.readline().split()[2]) + 1)[:-1]
        if (own := ours(path, content)) is not None:
            files[path] = own
    return files
