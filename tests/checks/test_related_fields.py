from pathlib import Path

import pytest
import yaml

import templater

GROUPS = yaml.safe_load(Path(__file__).with_name("related_fields.yaml").read_bytes())


def merged(data, change, removal):
    if not (isinstance(data, dict) and isinstance(change, dict)):
        return change
    changed = data | {key: merged(data.get(key), value, removal) for key, value in change.items()}
    return {key: value for key, value in changed.items() if value != removal}


def merged_under(data, path, change, removal):
    if not path:
        return merged(data, change, removal)
    copy = data.copy()
    copy[path[0]] = merged_under(data[path[0]], path[1:], change, removal)
    return copy


def variant(group, change, removal=None):
    return merged_under({"metadata": {"name": "a"}} | group["object"], group.get("under"), change, removal)


def kind_or_field(value):
    return value["kind"] if isinstance(value, dict) else value


ACCEPTED = [variant(group, change) for group in GROUPS for change in [{}, *group.get("accepted", [])]]
REFUSED = [(variant(group, change), field) for group in GROUPS for field, change in group["refused"]]


def blamed_fields(manifest):
    findings = templater.check([manifest], kube_version="1.34")
    return [finding.field for finding in findings if finding.rule.startswith("api/")]


@pytest.mark.parametrize("manifest", ACCEPTED, ids=kind_or_field)
def test_accepted(manifest):
    assert blamed_fields(manifest) == []


@pytest.mark.parametrize(("manifest", "field"), REFUSED, ids=kind_or_field)
def test_refused(manifest, field):
    assert field in " ".join(blamed_fields(manifest))
