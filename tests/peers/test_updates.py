"""The update rules, the server's defaults and server-side apply's keys, beside the real API server."""

import copy
import json
import os
import random

import pytest

import templater
from templater.checks.api.server import server_of
from templater.checks.updates.rules import judge_updates, refused_second_apply
from templater.kube.defaults import with_defaults
from templater.kube.manifest import Manifest
from templater.kube.quantity import parse_quantity
from templater.origins import Origin
from templater.yamlio.nodes import dig
from tests.checks.test_updates import ACCEPTED, ONLY_ONCE, REFUSED
from tests.peers.control_plane import ApiError, ControlPlane
from tests.peers.mutations import mutated, places
from tests.peers.test_api_server import BUILT_IN, OTHERS
from tests.support import ROOT

EDITS = int(os.environ.get("EDITS", "1500"))
CASES = [json.loads(line) for line in (ROOT / "tests/recorded/cases/updates.jsonl").read_text().splitlines()]
BY_KIND = {}
for item in (*BUILT_IN, *OTHERS, *(item for case in CASES for item in (*case["previous"], *case["objects"]))):
    if item["kind"] not in ("CustomResourceDefinition", "Namespace"):
        BY_KIND.setdefault(item["kind"], []).append(item)
# Those with the most to get wrong come up more often.
KINDS = [*BY_KIND, *["Job", "Pod", "StatefulSet", "Service", "PersistentVolume", "PersistentVolumeClaim"] * 3]


@pytest.fixture(scope="module")
def server():
    with ControlPlane(scheduler=False) as running:
        yield running


def named(item, name):
    """It also loses what would tie it to other objects."""
    item = copy.deepcopy(item)
    item["metadata"] = {key: item["metadata"][key] for key in ("labels", "annotations") if key in item["metadata"]}
    item["metadata"]["name"] = name
    item.pop("globalDefault", None)
    return item


def refusal(server, item, dry_run=True):
    try:
        server.apply(item, dry_run=dry_run)
    except ApiError as error:
        return str(error)
    return None


def is_valid(server, item):
    if not isinstance(item.get("metadata"), dict) or "status" in item:
        return False
    errors = [found for found in templater.check([item], kube_version="1.34") if found.severity == "error"]
    return not errors and not refusal(server, named(item, "probe"))


def our_refusals(old, new):
    before, after = (Manifest(item, Origin("")) for item in (old, new))
    return [found for found in judge_updates([before], [after], server_of("1.34")) if found.rule == "update/immutable"]


def edits(server):
    """Pairs of valid objects: a mutant and its original in either order, or two of one kind."""
    rng = random.Random(1)
    while True:
        kin = BY_KIND[rng.choice(KINDS)]
        original = rng.choice(kin)
        pair = [original, rng.choice(kin) if rng.random() < 0.15 else mutated(rng, original)[0]]
        rng.shuffle(pair)
        if pair[0] != pair[1] and all(is_valid(server, item) for item in pair):
            yield pair


def is_marked_to_be_replaced(item):
    return "kustomize.toolkit.fluxcd.io/force" in (item["metadata"].get("annotations") or {})


def depends_on_the_cluster(old, said):
    """A claim that is not bound cannot grow or be given a volume, and an address must be the one allocated."""
    return old["kind"] == "PersistentVolumeClaim" or (old["kind"] == "Service" and "clusterIP" in said)


def test_no_update_is_refused_that_the_server_takes_and_few_are_missed(server):
    false, missed, refused = [], [], 0
    for number, pair in zip(range(EDITS), edits(server), strict=False):
        old, new = (named(item, f"edit-{number}") for item in pair)
        if refusal(server, old, dry_run=False):
            continue
        if old["kind"] in ("Job", "Pod") and refused_second_apply(Manifest(old, Origin("")), server_of("1.34")):
            assert refusal(server, old), old
        theirs, ours = refusal(server, new), our_refusals(old, new)
        server.delete(f"{old['apiVersion']}/{old['kind']}", old["metadata"]["name"])
        refused += bool(theirs)
        if ours and not theirs:
            false.append((ours[0].field, old, new))
        elif theirs and not ours and not is_marked_to_be_replaced(new) and not depends_on_the_cluster(old, theirs):
            missed.append((theirs[:300], old, new))

    print(f"of {EDITS} edits the server refuses {refused}; we miss {len(missed)}, and refuse {len(false)} wrongly")
    for case in (*false, *missed):
        print(*map(json.dumps, case), sep="\n  ")
    assert false == []
    assert refused > EDITS / 10
    assert len(missed) <= refused / 50


def test_the_server_gives_the_verdicts_that_we_expect():
    """On a server of its own, as a ServiceCIDR changes the addresses that other tests are given."""
    with ControlPlane(scheduler=False) as server:
        for number, (*pair, field) in enumerate([*((*pair, None) for pair in ACCEPTED), *REFUSED]):
            old, new = (item if item["kind"] == "IPAddress" else named(item, f"case-{number}") for item in pair)
            assert refusal(server, new) is None
            server.apply(old)

            assert bool(refusal(server, new)) == bool(field), (old, new)


@pytest.mark.parametrize(("item", "field"), ONLY_ONCE)
def test_the_server_refuses_a_second_apply_where_we_say_so(server, item, field):
    item = named(item, f"once-{field.rpartition('.')[2].lower()}")
    server.apply(item)

    assert refusal(server, item)


def is_within(ours, theirs):
    """The server adds what it allocates or an admission plugin sets, and respells quantities."""
    if isinstance(ours, dict):
        return all(key in theirs and is_within(value, theirs[key]) for key, value in ours.items())
    if isinstance(ours, list):
        return len(ours) <= len(theirs) and all(map(is_within, ours, theirs))
    amount = parse_quantity(str(ours))
    return ours == theirs or (amount is not None and amount == parse_quantity(str(theirs)))


@pytest.mark.parametrize("kind", BY_KIND)
def test_our_defaults_are_the_servers(server, kind):
    for item in (named(item, "probe") for item in BY_KIND[kind]):
        if not refusal(server, item):
            ours, theirs = with_defaults(Manifest(item, Origin("")), "1.34"), server.apply(item, dry_run=True)

            assert is_within(ours, theirs), (ours, theirs)


def with_a_repeat(original):
    """A copy for each list of the object, with that list's first item twice."""
    for path, value, _ in places(original, None):
        if isinstance(value, list) and value:
            item = copy.deepcopy(original)
            dig(item, path).append(value[0])
            yield item


@pytest.mark.parametrize("kind", ["Pod", "Deployment", "StatefulSet", "CronJob", "Service", "NetworkPolicy"])
def test_a_repeated_item_is_an_error_exactly_where_server_side_apply_refuses_it(server, kind):
    for original in sorted(BY_KIND[kind], key=lambda item: -len(json.dumps(item)))[:2]:
        for item in with_a_repeat(named(original, "probe")):
            findings = templater.check([item], kube_version="1.34")
            rules = {found.rule for found in findings if found.severity == "error"}
            if "duplicate entries" in (refusal(server, item) or ""):
                assert rules, item
            else:
                assert "apply/duplicate-key" not in rules, item
