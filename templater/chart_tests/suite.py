"""Runs the tests of one chart. It writes nothing."""

import contextlib
import os
import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.origins import BUILTIN_PREFIX, Origin
from templater.pipeline.environment import Outcome, run_alone
from templater.pipeline.release import Release
from templater.pipeline.settings import Settings
from templater.snapshots import differences, snapshot_of
from templater.sources.contents import Folder
from templater.sources.opener import ChartOpener
from templater.sources.reference import ChartReference
from templater.sources.source import ReleaseInfo, Source
from templater.values.layers import Layer, parse_layer
from templater.yamlio.tags import File

TESTS, SNAPSHOTS = "tests", "tests/snapshots"
_MUST_FAIL = ".fails.yaml"
_RELEASE = ReleaseInfo(name="test")


class Update(NamedTuple):
    """A snapshot to write, or with no text to remove."""

    path: str
    text: str | None


class Verdict(NamedTuple):
    """How one test, or one snapshot without a test, fared."""

    file: str
    problem: str | None = None
    """None if it passed."""
    details: str = ""
    findings: Sequence[Finding] = ()
    update: Update | None = None
    """What would settle the problem, if that lies in the snapshot alone."""


class Suite:
    """The tests of a chart of any kind. With `strict`, a warning counts as an error."""

    def __init__(self, reference: ChartReference, settings: Settings, strict: bool) -> None:
        self._settings, self._strict = settings, strict
        opener = ChartOpener()
        self._source = opener.open(reference)
        self._contents = opener.contents_of(reference)
        self._helm = reference.helm
        self.shown = reference.chart if reference.chart.startswith(BUILTIN_PREFIX) else self._contents.shown
        is_folder = isinstance(self._contents, Folder) and not reference.chart.startswith(BUILTIN_PREFIX)
        self.folder = reference.chart if is_folder else None
        """Where snapshots can be written. An archive and a built-in chart have no such place."""

    def run(self) -> list[Verdict]:
        """A verdict for each test, then for each snapshot that is left over."""
        tests = self._names_in(TESTS)
        if not tests:
            return [Verdict(self.shown, "the chart has no tests; add a values file as tests/NAME.yaml")]
        # This asks for Helm's version, so a missing Helm stops the run instead of being a test's expected failure.
        _ = self._source.digest
        unused = [self._snapshot_path(name) for name in self._names_in(SNAPSHOTS) if name not in tests]
        return [
            *map(self._verdict, tests),
            *(Verdict(path, "no test has this snapshot", update=Update(path, None)) for path in unused),
        ]

    def _names_in(self, folder: str) -> list[str]:
        """A .yml file is refused, as passing over it would leave a test that never runs."""
        paths = [path for path in self._contents.files if re.fullmatch(rf"{folder}/[^/.][^/]*\.ya?ml", path)]
        for path in paths:
            if path.endswith(".yml"):
                hint = "rename it, or move it to a subfolder if it is neither"
                at = Origin(self._contents.shown_file(path))
                raise TemplaterError("a test or snapshot is named NAME.yaml", at, hint)
        return sorted(map(posixpath.basename, paths))

    def _snapshot_path(self, name: str) -> str:
        return self._contents.shown_file(f"{SNAPSHOTS}/{name}")

    def _verdict(self, name: str) -> Verdict:
        file = self._contents.shown_file(f"{TESTS}/{name}")
        try:
            layer = self._layer(name, file)
            return self._of_failure(name, layer) if name.endswith(_MUST_FAIL) else self._of_objects(name, layer)
        except TemplaterError as error:
            return Verdict(file, "it cannot be rendered", details=str(error))

    def _layer(self, name: str, file: str) -> Layer:
        layer = parse_layer(self._contents.text(f"{TESTS}/{name}"), file)
        # It would be looked for on the disk, where an archive has no business.
        included = next((reference for reference in layer.references if isinstance(reference, File)), None)
        if included and self.folder is None:
            raise TemplaterError("a test in an archive cannot use !file", included.at, "test the chart's folder")
        return layer

    def _render(self, source: Source, layer: Layer, again: bool = False) -> Outcome:
        return run_alone(Release(source=source, layers=[layer], info=_RELEASE, again=again), self._settings)

    def _of_objects(self, name: str, layer: Layer) -> Verdict:
        outcome = self._render(self._source, layer)
        if failed(outcome.findings, self._strict):
            return Verdict(layer.at.file, "it does not pass the checks", findings=outcome.findings)
        made = _objects_snapshot(outcome)
        verdict = self._compared(name, layer, made)
        if verdict.problem and not self._source.repeatable:
            second = _objects_snapshot(self._render(self._source, layer, again=True))
            if changes := differences(made, second, layer.at.file):
                problem = "two renders differ; set the value that the chart generates, or patch the field out"
                return Verdict(layer.at.file, problem, details=changes)
        return verdict._replace(findings=outcome.findings)

    def _of_failure(self, name: str, layer: Layer) -> Verdict:
        if self.folder is None:
            messages = self._errors(self._source, layer)
            chart_path = f"{posixpath.normpath(self._contents.shown)}/"
        else:
            # Some messages name files. Seen from the chart itself, they read the same wherever it lies.
            with contextlib.chdir(self.folder):
                source = ChartOpener().open(ChartReference(os.curdir, helm=self._helm))
                messages = self._errors(source, self._layer(name, f"{TESTS}/{name}"))
                chart_path = os.path.join(os.getcwd(), "")
        if not messages:
            return Verdict(layer.at.file, "it must fail, but it renders and passes the checks")
        text = "".join(f"{message}\n" for message in dict.fromkeys(messages))
        from_the_chart = re.sub(rf"(?<![\w./-]){re.escape(chart_path)}", "", text)
        return self._compared(name, layer, snapshot_of({"error": from_the_chart}))

    def _errors(self, source: Source, layer: Layer) -> list[str]:
        """Without their places and hints, so that moving a template's line changes no snapshot."""
        try:
            findings = self._render(source, layer).findings
        except TemplaterError as error:
            return [error.message]
        return [_message(finding) for finding in findings if failed([finding], self._strict)]

    def _compared(self, name: str, layer: Layer, made: str) -> Verdict:
        file, stored = layer.at.file, f"{SNAPSHOTS}/{name}"
        update = Update(self._snapshot_path(name), made)
        if stored not in self._contents.files:
            return Verdict(file, "it has no snapshot", update=update)
        try:
            changes = differences(self._contents.text(stored), made, update.path)
        except TemplaterError as error:
            return Verdict(file, "its snapshot cannot be read", details=str(error), update=update)
        if changes:
            return Verdict(file, "it differs from its snapshot", details=changes, update=update)
        return Verdict(file)


def _objects_snapshot(outcome: Outcome) -> str:
    return snapshot_of([manifest.data for manifest in outcome.manifests])


def _message(finding: Finding) -> str:
    about = " ".join(filter(None, (finding.object, finding.field)))
    return ": ".join(filter(None, (about, f"{finding.message} [{finding.rule}]")))
