"""Which files of a chart of ours make objects."""

import posixpath

from templater.engine.chart_files import ChartFiles, is_macro_file
from templater.errors import TemplaterError
from templater.kube.inputs import EXTENSIONS
from templater.origins import Origin


def has_go_templates(chart: ChartFiles) -> bool:
    """Whether it has templates, and none of them is Jinja."""
    paths = [path for path in chart.listing("templates") if posixpath.basename(path) != "NOTES.txt"]
    return bool(paths) and not any(path.endswith(".j2") for path in paths)


def crd_paths(chart: ChartFiles) -> list[str]:
    """Any file that is not plain YAML or JSON is refused: skipping it would silently drop its objects."""
    paths = chart.listing("crds")
    for path in paths:
        if not path.lower().endswith(EXTENSIONS):
            hint = "name a CRD NAME.yaml; a template belongs in templates/, and any other file outside crds/"
            raise TemplaterError("crds/ holds only plain YAML or JSON", Origin(chart.shown(path)), hint)
    return paths


def template_paths(chart: ChartFiles) -> list[str]:
    """Any file that is neither a template nor macros is refused: skipping it would silently drop its objects."""
    paths = []
    for path in chart.listing("templates"):
        if is_macro_file(path) or posixpath.basename(path) == "NOTES.txt":
            continue
        if not path.endswith(".yaml.j2"):
            hint = "name a template NAME.yaml.j2 and a file of macros _NAME.j2; other files belong in files/"
            if path.endswith((".yaml", ".yml", ".tpl")):
                hint += ". A chart is either all Jinja or all Go templates"
            raise TemplaterError("this file is neither a template nor macros", Origin(chart.shown(path)), hint)
        paths.append(path)
    return sorted(paths)
