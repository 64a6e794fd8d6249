import pytest

from templater.errors import TemplaterError
from templater.version_ranges import VersionRange, parse_version


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (">=1.33 <1.35", "1.33.0 v1.34.9", "1.32.9 1.35.0 1.34.0-rc.1"),
        (">= 1.33.0-0, < 1.35", "1.33.0-gke.1 1.34", "1.32.0"),
        (">1.33", "1.34.0", "1.33.9"),
        ("<=1.33", "1.33.9", "1.34.0"),
        ("~1.2.3", "1.2.9", "1.2.2 1.3.0"),
        ("^1.2", "1.9.0", "2.0.0"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("1.2.x || 2", "1.2.7 2.5.0", "1.3.0"),
        ("1.2 - 1.4", "1.2.0 1.4.9", "1.5.0"),
        ("!=1.2", "1.3.0", "1.2.5"),
        ("*", "0.0.1 9.0.0", "1.0.0-rc.1"),
        (">1.0.0-rc.2", "1.0.0-rc.10 1.0.0+build", "1.0.0-rc.1 1.0.0-9"),
    ],
)
def test_what_a_range_allows(text, inside, outside):
    versions = inside.split() + outside.split()

    assert [version for version in versions if VersionRange(text).allows(parse_version(version))] == inside.split()


@pytest.mark.parametrize("text", ["", "new", ">=", "1.2.3.4", "1 ||", ">=1,", "1 -"])
def test_other_text_is_no_range(text):
    with pytest.raises(TemplaterError, match="not a version range"):
        VersionRange(text)
