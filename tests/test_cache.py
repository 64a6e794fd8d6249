import os
import time

import pytest

from templater.cache import digest, users_cache
from templater.findings import Subject
from templater.fleet.records import Codec


def test_an_entry_comes_back_only_under_its_own_key(cache_folder):
    cache = users_cache()
    cache.put("a", b"content")
    (cache_folder / "b").write_bytes((cache_folder / "a").read_bytes())

    assert [cache.get(key) for key in "abc"] == [b"content", None, None]


def test_what_has_long_been_unused_is_dropped(cache_folder):
    cache = users_cache()
    for key in ("used", "unused"):
        cache.put(key, b"content")
    long_ago = time.time() - 40 * 24 * 60 * 60
    for entry in cache_folder.iterdir():
        os.utime(entry, (long_ago, long_ago))
    cache.get("used")

    later = users_cache()

    assert [later.get("used"), later.get("unused")] == [b"content", None]


def test_a_folder_that_others_can_read_is_closed(cache_folder):
    cache_folder.mkdir(mode=0o755)

    users_cache()

    assert cache_folder.stat().st_mode & 0o777 == 0o700


def test_a_digest_tells_parts_apart():
    assert digest(["ab", "c"]) != digest(["a", "bc"])


def test_records_come_back_with_their_types():
    value = {Subject("Pod/a", None): frozenset({"x"}), ("a", 1): [b"\n\xff", {"bytes": (1.5, True)}, set()]}

    decoded = Codec([Subject]).decode(Codec([Subject]).encode(value))

    assert repr(decoded) == repr(value)


@pytest.mark.parametrize(
    "content",
    [b"", b"{}\n", b'{"Subject":[1,2,3]}\n', b'{"eval":["1"]}\n', b'{"dict":[[[],1]]}\n', b'{"Manifest":["1",2]}\n'],
)
def test_only_listed_records_are_made(content):
    with pytest.raises(ValueError):
        Codec([Subject]).decode(content)
