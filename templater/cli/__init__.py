"""The command line: parse, call, print. Each command imports what it needs when it runs."""

import gc
import os
import signal
import sys

from templater.cli.start_up import spare_start_up


def run() -> None:
    # A run makes millions of objects and almost no cycles. Looking for them, and freeing everything at the end,
    # would take a fifth of its time.
    gc.disable()
    # As exceptions, so that a running Helm is ended too, and a half-written tree is put back.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    spare_start_up()
    from templater.cli.main import main

    try:
        main(prog_name="templater")
    except SystemExit as done:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(done.code if isinstance(done.code, int) else 1)
