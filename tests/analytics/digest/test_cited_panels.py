import html
import re

from backtalk import studies
from backtalk.jobs.runner import run_due_jobs
from backtalk_analytics.digest.evidence import shown_evidence
from backtalk_analytics.digest.models import Problem
from backtalk_analytics.digest.problems import save_problem
from backtalk_analytics.experiments import estimating, running
from backtalk_analytics.experiments.models import Experiment
from tests.analytics.experiments.making import finished
from tests.makers import make_user, make_version, pages_for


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
    assert texts[2].startswith("With hp 20 it changes by +")

    assert command("export_study", "night", tmp_path / "all.xlsx")[0] == 0
    copy = studies.create_study(make_user("other"), "Copy")
    for _ in range(2):
        assert command("import_study", tmp_path / "all.xlsx", "--study", "copy")[::2] == (0, "")
    running.resume(Experiment.objects.get(game__study=copy))
    for _ in range(2):  # The comparison is asked for once the experiment is there.
        run_due_jobs()
        again = shown(copy.members.get())
    assert again == shown(owner)

    running.delete(experiment)
    assert len(shown(owner)) == 1
