import html
import re

import pytest

from backtalk import studies
from backtalk.jobs.runner import run_due_jobs
from backtalk_analytics.experiments import estimating, running
from backtalk_analytics.experiments.models import Experiment
from backtalk_analytics.problems.evidence import shown_evidence
from backtalk_analytics.problems.models import Problem
from backtalk_analytics.problems.tracking import save_problem
from tests.analytics.experiments.making import finished
from tests.analytics.problems.flagging import played
from tests.forms_on_pages import fields_of
from tests.makers import api_for, make_user, make_version, pages_for


@pytest.mark.slow
def test_a_comparison_and_an_experiment_are_evidence_and_survive_an_export(
    study, owner, command, tmp_path, monkeypatch
):
    monkeypatch.setattr(estimating, "time_a_game", lambda plan, combinations: 0.01)
    versions = [make_version(study, "Duel", f"hp {hp}", "micro_combat", {"hp": hp}) for hp in (20, 5)]
    experiment, pages = finished(*versions, games=6), pages_for(owner)
    problem = save_problem(Problem(study=study, game=versions[0].game, title="Drags"))
    pages.get("/studies/night/compare/")
    run_due_jobs()
    for url, key in (
        ("/studies/night/compare/", "length"),
        (f"{experiment.get_absolute_url()}?metric=margin", "plot"),
        (f"{experiment.get_absolute_url()}differences/?first=2", "baseline"),
    ):
        link = re.search(rf'href="([^"]*/evidence/[^"]*key={key})"', pages.get(url).text)[1]
        for _ in range(2):
            assert pages.post(html.unescape(link), {"problem": problem.pk}).status_code == 302

    def shown(member):
        found = shown_evidence(Problem.objects.get(study=member.study), member)
        return [(one.question, one.text) for _, one in found]

    questions, texts = zip(*shown(owner), strict=True)
    assert questions == (
        "hp 20 → hp 5: Did the length change?",
        "How does “Winning margin” depend on rule version?",
        "Does “Length in turns” change?",
    )
    assert texts[2].startswith("With hp 20 it goes from 2.5")

    assert command("export_study", "night", tmp_path / "all.xlsx")[0] == 0
    copy = studies.create_study(make_user("other"), "Copy")
    for _ in range(2):
        assert command("import_study", tmp_path / "all.xlsx", "--study", "copy")[::2] == (0, "")
    running.resume(Experiment.objects.get(game__study=copy))
    for _ in range(2):  # The comparison is asked for once the experiment is there.
        run_due_jobs()
        again = shown(copy.members.get())
    assert again == shown(owner)

    assert "They are evidence of “Drags”" in pages.get(experiment.get_absolute_url()).text
    running.delete(experiment)
    assert shown(owner)[1:] == [("", "The experiment that was cited here has been deleted.")] * 2
    assert pages.get(problem.get_absolute_url()).text.count("has been deleted") == 2
    listed = api_for(owner).get(f"/api/v1/studies/night/problems/{problem.pk}/evidence/").json()
    assert [bool(one["url"]) for one in listed] == [True, False, False]


def test_a_new_problem_is_offered_the_game_of_the_chart_and_never_a_guess(study, owner):
    first, last = (make_version(study, game) for game in ("Alpha", "Sneak"))
    played(last)

    def offered(filters):
        cited = {"kind": "panel", "dashboard": "balance", "key": "by-side", "filters": filters}
        return fields_of(pages_for(owner).get("/studies/night/problems/evidence/", cited), "title")["game"]

    assert offered("") == [str(last.game_id)]
    played(first)
    assert offered(f"game={last.game_id}") == offered(f"version={last.pk}") == [str(last.game_id)]
    assert offered("") == [""]
