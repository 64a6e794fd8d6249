"""Files and strings that another tool was meant to process first."""

import warnings

import pytest

import templater
from tests.support import IMAGE

ENCRYPTED = {**IMAGE, "sops": {"mac": "ENC[AES256_GCM,data:ZA==]", "version": "3.9.0"}}


def warned(*layers):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        templater.render("builtin:app", IMAGE, *layers)
    assert all(item.category is templater.TemplaterWarning and item.filename == __file__ for item in caught)
    return [item.message.finding for item in caught]


@pytest.mark.parametrize("layer", ["v.yaml", ENCRYPTED])
def test_encrypted_values_are_refused(project, layer):
    project.write({"v.yaml": ENCRYPTED})

    with pytest.raises(templater.TemplaterError, match="still encrypted by SOPS"):
        templater.render("builtin:app", layer)


def test_an_encrypted_secret_fails_the_check():
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "sops": ENCRYPTED["sops"]}

    assert [(finding.severity, finding.field) for finding in templater.check([secret])] == [("error", "sops")]


def test_a_helmfile_template_is_refused(project):
    project.write({"v.yaml.gotmpl": IMAGE})

    assert "v.yaml.gotmpl: a .gotmpl file" in project.run("render web builtin:app -f v.yaml.gotmpl", 2).stderr


@pytest.mark.parametrize("value", ["{{ .Release.Name }}-db", "{{- quote $.Values.a }}", '{{ include "a" . }}'])
def test_a_helm_template_in_a_value_is_a_warning_at_its_line(project, value):
    project.write({"v.yaml": f"env:\n  A: '{value}'"})

    (finding,) = warned("v.yaml")

    assert (finding.rule, finding.file, finding.line, finding.field) == ("values/helm-template", "v.yaml", 2, "env.A")


@pytest.mark.parametrize("value", ["{{ $labels.job }}", "{{ .Value }}", "{{ .Labels.Values }}", '{{ template "a" . }}'])
def test_other_programs_templates_are_plain_text(value):
    assert warned({"env": {"A": value}}) == []


@pytest.mark.parametrize("later", [{"env": {"A": "b"}}, {"annotations": {"templater/ignore": "values/helm-template"}}])
def test_a_helm_template_may_be_overridden_or_ignored(later):
    assert warned({"env": {"A": "{{ .Values.a }}"}}, later) == []
