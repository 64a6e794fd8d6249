"""Every limit on input. docs/architecture.md lists them for users."""

MIB = 1 << 20

FILE_BYTES = 256 * MIB
DEPTH = 200
ALIAS_NODES = 1_000_000
# Each document whose references meet an earlier one's nests a level deeper, until they are resolved.
DOCUMENTS_WITH_REFERENCES = 100
SET_INDEX = 65_536
OUTPUT_BYTES = 64 * MIB

CHART_BYTES = 256 * MIB
CHART_FILES = 100_000
SUBCHART_DEPTH = 20
DEPENDENCIES = 1_000

# These two stop a runaway template long before it has any output to measure.
RENDER_STEPS = 2_000_000
RENDER_TEXT_BYTES = 4 * OUTPUT_BYTES
# Each branch, loop and filter around a macro's call takes frames of its own. This allows 20 for each of 250 calls.
RENDER_FRAMES = 5000

PLANNED_NODES = 50_000
PLANNED_PODS = 500_000

PROGRAM_SECONDS = 120

# The first two are fixed by the library.
CEL_TURNS = 10_000
CEL_DEPTH = 32
CEL_SECONDS = 2
CEL_BYTES = 2048 * MIB
