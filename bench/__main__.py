"""Runs the named benchmarks, or all of them, and prints each figure on a line."""

import sys
import tempfile
from contextlib import chdir

from bench import fleets, helm_fleets, planning, policies, shapes, streams

BENCHMARKS = {
    "build": fleets.against_helm,
    "helm-fleet": helm_fleets.against_helmfile,
    "large-fleet": fleets.at_ten_times,
    "release": fleets.one_release,
    "check": streams.check,
    "mutate": streams.mutate,
    "policies": policies.policies,
    "plan": planning.against_scheduler,
    "drain": planning.drain,
    "charts": shapes.charts,
    "values": shapes.values,
    "fleets": shapes.fleets,
    "objects": shapes.objects,
}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"no benchmark named {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for label, figure in BENCHMARKS[name]():
            print(f"{name:12}{label:62}{figure:10.3f}", flush=True)
