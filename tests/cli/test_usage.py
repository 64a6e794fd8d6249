"""A flag is never passed over in silence."""

import pytest


@pytest.mark.parametrize("extra", ["builtin:app", "--namespace a", "--policy policies", "--kube-version 1.34"])
def test_a_fleets_release_takes_its_settings_only_from_the_fleet(example, extra):
    assert "fleet.yaml" in example.run(f"render -e prod {extra}", 2).stderr


def test_values_needs_one_release(example):
    assert "-r" in example.run("values -e prod", 2).stderr
