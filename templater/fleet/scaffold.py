"""`templater init`: a small repository that works."""

import os

from templater import files
from templater.engine.chart_files import BUILTIN
from templater.errors import TemplaterError
from templater.fleet.schema import fleet_schema
from templater.origins import Origin
from templater.sources.jinja_chart import JinjaChart
from templater.wording import listed
from templater.yamlio.tags import TAGS
from templater.yamlio.writer import dump_json

_EDITOR_SETTINGS = ".vscode/settings.json"
_TAGS = [f"{tag} scalar" for tag in TAGS]


def scaffold(folder: str) -> list[str]:
    """Returns the files written. If any of them exists, none is; an editor's settings are just left as they are."""
    source = os.path.join(BUILTIN, "init")
    contents = {os.path.relpath(path, source): files.read_bytes(path) for path in files.walk(source)}
    contents["values/app.schema.json"] = dump_json(JinjaChart("builtin:app").editor_schema()).encode()
    contents["fleet.schema.json"] = dump_json(fleet_schema()).encode()
    if not os.path.lexists(os.path.join(folder, _EDITOR_SETTINGS)):
        contents[_EDITOR_SETTINGS] = dump_json({"yaml.customTags": _TAGS}).encode()
    paths = {os.path.normpath(os.path.join(folder, name)): content for name, content in contents.items()}
    if existing := [path for path in paths if os.path.lexists(path)]:
        raise TemplaterError(
            f"init would overwrite {listed(existing)}", hint="run it in an empty folder: templater init DIR"
        )
    try:
        for path in paths:
            os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        for path, content in paths.items():
            with open(path, "xb") as stream:
                stream.write(content)
    except OSError as error:
        raise TemplaterError(
            f"cannot write here: {error.strerror}", Origin(error.filename or folder), "choose another folder"
        ) from None
    return list(paths)
