"""One skeleton serves a loop of any length. That must not show."""

import random

import pytest

from templater.engine.chart_files import library_files
from templater.engine.compiler.outline import Role
from templater.engine.compiler.template import Template
from templater.engine.renderer import Renderer
from templater.errors import TemplaterError
from templater.yamlio.convert import plain
from templater.yamlio.nodes import origins

BEFORE = ["", "a:\n", "a:\n  - z\n", "a:\n  - z: 1\n", "a:\n  z: {{ 0 }}\n", "a: |\n", "a: [", "a: {", "a:\n  - "]
BODIES = [
    *("  - {{ x }}\n", "  - n{{ x }}\n", "  - {k: {{ x }}}\n", "  - k: {{ x }}\n", "    l: {{ x if x != 1 }}\n"),
    *("  - {{ x if x != 1 }}\n", "  - <<: {{ [x, x] }}\n", "  - static\n", "  - |\n    {{ x }}\n", "  - - {{ x }}\n"),
    *("  k{{ x }}: {{ x }}\n", "  {{ x }}: v\n", "  k: {{ x }}\n", "  {{ x // 2 }}: {{ none }}\n", "  k{{ x }}:\n"),
    *("  <<: {{ {'m': x} }}\n", "    <<: {{ [x] }}\n", "  # {{ x }}\n", "  - &p {{ x }}\n", "  - *p\n", "\n"),
    *("{{ x }}, ", "{{ x }}: 1, ", "{{ x }}", "[", ', {{ x }}, "', "{{ x }}\n  - ", "---\nd: {{ x }}\n"),
]
AFTER = ["", "b: {{ 9 }}\n", "  - {{ 9 }}\n", "    m: 1\n", "    more\n", "  y: {{ 9 }}\n", "]\n", "}\n", '"]\n']
LOOP = "{%% for x in range(turns) %%}%s{%% endfor %%}"
STATEMENT = "{% set nothing = 0 %}"


def outcome(source, turns):
    """The documents with the line of each value, or the mistake."""
    try:
        template = Template(source, "t.j2", Role.DOCUMENTS)
        documents = Renderer(library_files()).render([template], {"turns": turns})
    except TemplaterError as error:
        return str(error)
    return [(repr(plain(root)), list(origins(root))) for root, _ in documents]


@pytest.mark.parametrize("seed", range(4))
def test_a_loop_gives_what_its_turns_give_when_written_out(seed):
    rng = random.Random(seed)
    worked = 0
    for _ in range(150):
        bodies = ["".join(rng.choices(BODIES, k=rng.choice([1, 1, 2]))) for _ in range(rng.choice([1, 1, 2]))]
        before, after = rng.choice(BEFORE), rng.choice(AFTER)
        folded = before + "".join(LOOP % body for body in bodies) + after
        # A loop that holds a statement is never folded. This one stands beside a hole, and so on a line that stays.
        written_out = folded.replace("{{ x", STATEMENT + "{{ x")
        for turns in (1, 2, 5):
            made = outcome(folded, turns)
            assert made == outcome(written_out, turns), folded
            worked += isinstance(made, list)
    assert worked > 50


def test_one_template_takes_loops_of_one_length_after_another():
    template = Template(
        "a:\n{% for x in range(n) %}\n  - k: {{ x }}\n{% endfor %}\nb: {{ n }}\n", "t.j2", Role.DOCUMENTS
    )
    renderer = Renderer(library_files())

    made = [plain(renderer.render([template], {"n": n})[0][0]) for n in (3, 1, 0, 4)]

    assert made == [{"a": [{"k": x} for x in range(n)] or None, "b": n} for n in (3, 1, 0, 4)]
