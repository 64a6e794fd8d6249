from tests.test_docs import TUTORIAL, assert_page_is_true


def test_the_tutorial_works_in_an_empty_folder(project, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")

    assert_page_is_true(TUTORIAL, project)
