from templater.steps import completed, in_step


def job(name, steps, log):
    for step in range(steps):
        log.append((step, name))
        yield
    return name


def test_no_job_takes_a_step_until_all_have_taken_the_one_before():
    log = []

    results = in_step([job("long", 3, log), job("none", 0, log), job("short", 2, log)])

    assert results == ["long", "none", "short"]
    assert log == [(0, "long"), (0, "short"), (1, "long"), (1, "short"), (2, "long")]


def test_a_job_alone_takes_all_its_steps():
    log = []

    assert completed(job("only", 2, log)) == "only"
    assert len(log) == 2
