"""What the tests of the macros' errors share."""

import pytest

import templater


def values_mistake(project, call, values):
    """The error that a macro call raises for these values, which must blame their file."""
    project.write({"prod.yaml": values})

    with pytest.raises(templater.TemplaterError) as caught:
        project.spec(f"a: {{{{ {call} }}}}", "{}", "prod.yaml")

    assert caught.value.file == "prod.yaml"
    return str(caught.value)
