"""The command line: parse, call, print. Each command imports what it needs when it runs."""

import gc
import os
import sys


def run() -> None:
    # A run makes millions of objects and almost no cycles. Looking for them, and freeing everything at the end,
    # would take a fifth of its time.
    gc.disable()
    from templater.cli.main import main

    try:
        main(prog_name="templater")
    except SystemExit as done:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(done.code if isinstance(done.code, int) else 1)
