"""CRD rules and malformed CRDs, against the real API server."""

import random
import time
from contextlib import suppress

import pytest

import templater
from tests.cel.test_language import TRUTHS
from tests.checks.test_crds import RULES, SCHEMAS, crd, probe
from tests.peers.control_plane import ApiError


def text(**more):
    return {"type": "string", "maxLength": 40} | more


def items(each, **more):
    return {"type": "array", "maxItems": 5, "items": each} | more


def fields(**properties):
    return {"type": "object", "properties": properties}


SPANS = ["90s", "1m30s", "1h", "1d", "1w", "0", "1.5h", "250ms", "5 minutes"]
TIMES = ["2024-01-01T00:00:00Z", "2024-01-01T02:00:00+02:00", "2024-06-01T00:00:00.5Z"]
WORDS = """
    a A-b a.b/c 1.2.3 v1.2 1.2.3-rc.1 10.0.0.1 010.0.0.1 ::1 ::ffff:1.2.3.4 fe80::1 10.0.0.1/8 10.0.0.0/8
    ::/129 500m 1Gi 1e3
    1GB .5 https://a.example:80/x?k=1 HTTP://[::1]/ /path a.example mailto:a http://a:b/ http://a/%zz 2024-02-30 YQ== -
""".split()
SPEC = fields(
    word=text(),
    size={"type": "integer", "default": 2},
    ratio={"type": "number"},
    port={"x-kubernetes-int-or-string": True},
    span=text(format="duration"),
    spans=items(text(format="duration")),
    window=fields(start=text(format="date-time"), end=text(format="date-time")),
    tags=items(text(), **{"x-kubernetes-list-type": "set"}),
    others=items(text(), **{"x-kubernetes-list-type": "set"}),
    namespace=text(nullable=True),
)
CHECKED = [
    *(f"{test}(self.word)" for test in "isURL isIP isCIDR isQuantity isSemver".split()),
    *(f"format.{name}().validate(self.word).hasValue()" for name in "dns1123Label qualifiedName uri date byte".split()),
    "isSemver(self.word, true)",
    "ip(self.word).isGlobalUnicast()",
    "quantity(self.word).isLessThan(quantity('2'))",
    "url(self.word).getPort() == ''",
    "self.size > 1 || self.ratio / 2.0 > 0.5",
    "type(self.port) == int ? self.port > 1 : self.port.size() > 3",
    "self.span > duration('2m')",
    "self.spans.all(s, s < self.span)",
    "self.window.start < self.window.end",
    "self.tags == self.others",
    "self.tags[0] < self.others[0] || self.tags.isSorted()",
    "has(self.__namespace__)",
]
TRANSITIONS = ["self.size >= oldSelf.size", "self.tags == oldSelf.tags", "self.span >= oldSelf.span"]


def seeded_spec(chance):
    spec = {
        "word": chance.choice(WORDS),
        "size": chance.randrange(4),
        "ratio": chance.choice([1, 2, 0.5]),
        "port": chance.choice([1, 80, "a", "http"]),
        "span": chance.choice(SPANS),
        "spans": chance.sample(SPANS, 2),
        "window": {"start": chance.choice(TIMES), "end": chance.choice(TIMES)},
        "tags": chance.sample("abc", chance.choice([2, 3])),
        "others": chance.sample("abc", chance.choice([2, 3])),
        "namespace": chance.choice([None, "a"]),
    }
    return {key: value for key, value in spec.items() if chance.random() < 0.9}


def refusal(send, manifest):
    try:
        send(manifest, dry_run=True)
    except ApiError as error:
        assert error.status in (400, 422), error
        return str(error)
    return ""


def install(plane, group, rules):
    """Each rule's message is its number in angle brackets."""
    entries = [{"rule": rule, "message": f"<{number}>"} for number, rule in enumerate(rules)]
    definition = crd(SPEC | {RULES: entries}, group)
    plane.create(definition)
    for _ in range(100):
        with suppress(ApiError):
            plane.list(f"{group}/v1/Probe", "default")
            break
        time.sleep(0.1)
    return definition


def broken(rules, said):
    return [rule for number, rule in enumerate(rules) if f"<{number}>" in said]


def ours(findings):
    assert {found.rule for found in findings} <= {"api/crd-rule"}
    return {found.hint.removeprefix("the CRD requires ") for found in findings}


def test_schemas_get_the_recorded_verdicts(plane):
    refused = {str(item): refusal(plane.create, crd(item)) for each in SCHEMAS.values() for item in each}

    assert [refused[str(item)] for item in SCHEMAS["accepted"] if refused[str(item)]] == []
    assert [item for item in SCHEMAS["refused"] if not refused[str(item)]] == []


@pytest.mark.parametrize(("number", "truth"), list(enumerate(TRUTHS)))
def test_the_libraries_agree(plane, number, truth):
    group = f"truth{number}.example.com"
    install(plane, group, [truth])

    assert refusal(plane.create, probe({}, group=group)) == ""


def test_seeded_objects_break_the_same_rules(plane):
    definition, chance = install(plane, "seeded.example.com", CHECKED), random.Random(1)

    for _ in range(300):
        item = probe(seeded_spec(chance), group="seeded.example.com")
        theirs = broken(CHECKED, refusal(plane.create, item))
        assert ours(templater.check([definition, item])) == set(theirs), item


def test_seeded_updates_break_the_same_rules(plane, project):
    group, chance = "updated.example.com", random.Random(2)
    definition = install(plane, group, TRANSITIONS)
    old, new = ([probe(seeded_spec(chance), f"p{index}", group) for index in range(80)] for _ in "ab")
    for item in old:
        plane.apply(item)
    project.write({"crd.yaml": definition, "old.yaml": old, "new.yaml": new})

    findings = project.json("check new.yaml --previous old.yaml --crd crd.yaml", 1)["findings"]

    said = {f"Probe/{item['metadata']['name']}": refusal(plane.apply, item) for item in new}
    assert {(found["object"], found["message"].rpartition("requires ")[2]) for found in findings} == {
        (name, rule) for name, words in said.items() for rule in broken(TRANSITIONS, words)
    }
