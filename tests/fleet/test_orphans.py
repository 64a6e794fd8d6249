from tests.fleet.test_build import FILES


def test_only_a_values_file_can_be_an_orphan(project):
    project.write(FILES)
    project.write({"values/prod/old.yaml/notes.txt": "", "values/prod/web.schema.json": "{}"})

    assert "fleet/orphan-values" not in project.run("build").stderr
