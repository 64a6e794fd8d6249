"""What the references in a release's values can see of the release."""

import os
from functools import partial

from templater.errors import TemplaterError
from templater.origins import DEFAULT
from templater.sources.source import ReleaseInfo, Source
from templater.sources.subcharts import family
from templater.values.included import included_text, refuse_unless_open
from templater.values.resolver import Surroundings
from templater.yamlio.tags import File


def surroundings(source: Source, info: ReleaseInfo, fleet_folder: str | None) -> Surroundings:
    """The placeholders of `!fill`, and the reader of `!file`."""
    own = {"release": info.name, "namespace": info.namespace, "environment": info.environment}
    return Surroundings(
        names={"namespace": "default", **info.vars, **{name: value for name, value in own.items() if value}},
        text_of=partial(_text_of, source, fleet_folder),
        subcharts={path for path, _ in family(source) if path},
    )


def _text_of(source: Source, fleet_folder: str | None, reference: File) -> str:
    if reference.at.rank != DEFAULT:
        folders = [folder for folder in (source.folder, fleet_folder, os.curdir) if folder]
        return included_text(reference, os.path.dirname(reference.at.file) or os.curdir, folders)
    chart = next((chart for _, chart in family(source) if chart.defaults.at.file == reference.at.file), source)
    if chart.folder:
        return included_text(reference, chart.folder, [chart.folder])
    path = os.path.normpath(reference.argument)
    refuse_unless_open(path, reference, "the chart")
    try:
        return chart.packed_text(path)
    except TemplaterError as error:
        raise TemplaterError(error.message, error.at or reference.at, error.hint) from None
