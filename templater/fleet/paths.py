"""The paths in fleet.yaml, and which of its layers exist."""

import os
from collections.abc import Mapping

from templater.errors import TemplaterError
from templater.fleet.model import LayerSlot
from templater.fleet.placeholders import filled, has_placeholder
from templater.yamlio.nodes import origin, text


class FleetPaths:
    """Resolves paths from the fleet's folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._slots: dict[tuple[str, str], LayerSlot] = {}
        self._sound_folders: set[str] = {"", os.sep}

    def resolve(self, name: str) -> str:
        """The path from the working directory, which still knows the line that named it."""
        return text(self._normal(name), origin(name))

    def slot(self, pattern: str, placeholders: Mapping[str, str]) -> LayerSlot:
        """A layer may be missing only if it has a placeholder, and only if it is certain that it is missing."""
        key = pattern, filled(pattern, placeholders)
        if key not in self._slots:
            self._slots[key] = self._new_slot(*key)
        return self._slots[key]

    def _new_slot(self, pattern: str, name: str) -> LayerSlot:
        path = text(self._normal(name), origin(pattern))
        exists = self._exists(path, pattern)
        if not (exists or has_placeholder(pattern)):
            hint = "create it, or remove it here; only a layer with a {placeholder} may be missing"
            raise TemplaterError(f"the layer {path} does not exist", origin(pattern), hint)
        return LayerSlot(pattern, path, exists)

    def _normal(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._folder, name))

    def _exists(self, path: str, pattern: str) -> bool:
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            self._refuse_dangling_links(os.path.dirname(path), pattern)
            return False
        except OSError as error:
            message = f"cannot look for the layer {path}: {error.strerror}"
            raise TemplaterError(message, origin(pattern), "check the folders on its path") from None
        return True

    def _refuse_dangling_links(self, folder: str, pattern: str) -> None:
        while folder not in self._sound_folders:
            if os.path.islink(folder) and not os.path.exists(folder):
                hint = "restore what it leads to, or remove the link"
                raise TemplaterError(f"the layers' folder {folder} is a link to nothing", origin(pattern), hint)
            self._sound_folders.add(folder)
            folder = os.path.dirname(folder)
