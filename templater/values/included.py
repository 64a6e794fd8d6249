"""The files that `!file` reads, and the folder that holds it in."""

import os
from collections.abc import Sequence

from templater import files
from templater.errors import TemplaterError
from templater.yamlio.nodes import text
from templater.yamlio.tags import File


def named_path(reference: File) -> str:
    """The file as seen from the working folder."""
    return os.path.normpath(os.path.join(os.path.dirname(reference.at.file), reference.argument))


def included_text(reference: File, beside: str, folders: Sequence[str]) -> str:
    """The text, with Unix line ends. `beside` is the values file's folder.

    The file must lie in the first of `folders` that holds the values file, or else in the last.
    """
    if "\0" in reference.argument:
        raise TemplaterError("the path of !file holds a NUL character", reference.at, "remove it")
    folder = next((folder for folder in folders if _holds(folder, beside)), folders[-1])
    top = os.path.realpath(folder)
    named = os.path.normpath(os.path.join(os.path.realpath(beside), reference.argument))
    real = os.path.realpath(named)
    for path in (named, real):
        refuse_unless_open(os.path.relpath(path, top), reference, "the working folder" if folder == "." else folder)
    if not os.path.isfile(real):
        hint = files.similar_file(named_path(reference)) or "a path starts at the folder of this values file"
        raise TemplaterError(f"{reference} names no file", reference.at, hint)
    return files.decode(files.read_bytes(text(real, reference.at)), named_path(reference)).replace("\r\n", "\n")


def _holds(folder: str, path: str) -> bool:
    """As spelt too, so that a link out of a folder does not lead to a wider one."""
    return os.path.relpath(path, folder).split(os.sep)[0] != os.pardir or files.inside(path, folder)


def refuse_unless_open(below: str, reference: File, folder: str) -> None:
    """`below` is the normalised path from the folder. Dotfiles are closed, as .git/config and .env hold tokens."""
    steps = below.split(os.sep)
    if steps[0] in (os.pardir, ""):
        raise TemplaterError(f"{reference} leads outside {folder}", reference.at, "copy the file into it")
    if below != os.curdir and any(step.startswith(".") for step in steps):
        message = f"{reference} leads to a file or folder whose name starts with a dot"
        raise TemplaterError(message, reference.at, "such files often hold tokens; if this one does not, rename it")
