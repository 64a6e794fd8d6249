import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from templater.yamlio.revisions import read_revision
from templater.yamlio.writer import dump
from tests.support import AWKWARD_STRINGS, workload

KEYS = st.sampled_from(["a", "b", "c", "-d", "#e", "f g", "x" * 300])
SCALARS = st.sampled_from([*AWKWARD_STRINGS, 1, True, None])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3))
MAPS = st.dictionaries(KEYS, VALUES, min_size=1, max_size=4)


@given(shared=MAPS, first=MAPS, second=MAPS)
def test_a_revision_reads_as_its_whole_text_does(shared, first, second):
    old, new = (shared | {"spec": shared | own} for own in (first, second))

    assert repr(read_revision(dump(old), dump(new), new)) in (repr(old), "None")


def test_what_did_not_change_is_not_read_again():
    old, new = workload(replicas=1, hostNetwork=True), workload(replicas=2)

    read = read_revision("# a header\n" + dump(old), "# a header\n" + dump(new), new)

    assert read == old
    assert read["spec"]["template"]["spec"]["containers"] is new["spec"]["template"]["spec"]["containers"]


@pytest.mark.parametrize(
    "style", [{}, {"indent": 4}, {"default_flow_style": True, "width": 30}, {"explicit_start": True}]
)
def test_another_layout_is_read_rightly_or_not_at_all(style):
    old, new = workload(replicas=1, hostNetwork=True), workload(replicas=2)

    assert read_revision(yaml.safe_dump(old, **style), dump(new), new) in (old, None)
