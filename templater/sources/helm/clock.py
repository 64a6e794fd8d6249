"""Makes Helm's `now` differ from what it just was."""

import struct
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A year, a month, a day, an hour and a minute, so that a chart that prints any one of them is found out.
_OFFSET = ((398 * 24 + 1) * 60 + 1) * 60
# A zone file (RFC 8536) with that one offset. Go reads no rule from TZ itself, and the machine may have no zones.
_ZONE = b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + struct.pack(">lBB", _OFFSET, 0, 0) + b"FAR\0"


@contextmanager
def another_time(after: float) -> Iterator[dict[str, str]]:
    """Waits for a later second than `after`, and gives the environment of a time zone with another date."""
    time.sleep(min(1, max(0, int(after) + 1 - time.time())))
    with tempfile.NamedTemporaryFile(prefix="templater-") as zone:
        zone.write(_ZONE)
        zone.flush()
        yield {"TZ": zone.name}
