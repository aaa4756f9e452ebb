"""A type of question is one class."""

import csv
import re

import pytest
from django.test import Client
from django.urls import reverse

from backtalk.plugins import Moment
from backtalk.refusal import Refusal
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.reports import compute_figures, present
from backtalk_surveys import questionnaires
from backtalk_surveys.models import Response
from backtalk_surveys.question_types.base import TYPES, register
from backtalk_surveys.question_types.families import Numeric
from tests.makers import finish, pages_for
from tests.surveys.makers import begin, definition, item, report, respond, send, table, tasks


@pytest.fixture
def minutes():
    @register
    class Minutes(Numeric):
        key, name, axis = "minutes", "A length of time", "Minutes waited"
        settings, starts = ("high",), {"high": 240}
        whole = True

        def hint(self, item, turns=None):
            return "In whole minutes."

        def bounds(self, item, turns=None):
            return 0, item.high

        def to_cell(self, value):
            return f"{value // 60}h{value % 60:02}"

        def from_cell(self, text):
            hours, rest = map(int, text.split("h"))
            return 60 * hours + rest

    yield
    del TYPES["minutes"]


def test_a_new_type_works_from_the_builder_to_the_chart(minutes, study, owner, command, tmp_path):
    pages, form = pages_for(owner), questionnaires.create_form(study, definition([]), "after")
    assert '"minutes">A length of time' in pages.get(reverse("build-form", args=["night", form.pk])).text
    add = reverse("add-item", args=["night", form.pk, 0]) + "?kind=minutes"
    assert re.search(r'name="high" value="240"', pages.get(add).text)
    assert pages.post(add, {"text": "Waited", "high": "120"}).status_code == 302
    questionnaires.publish(form)

    game = table(study)
    finish(game)
    phone = Client().get(tasks(game, "Red", Moment.AFTER_PLAY)[0].url, follow=True).text
    assert "In whole minutes." in phone
    assert 'data-low="0" data-high="120" data-whole' in phone
    assert "In whole minutes." in pages.get(reverse("form-sheet", args=["night", form.pk])).text
    for wrong in (-1, 121, 2.5, "soon"):
        assert [one["outcome"] for one in send(begin(form, game, "Red"), waited=wrong)] == ["refused"]
    for seat, waited in {"Red": 5, "Blue": 10, "Green": 75}.items():
        respond(form, game, seat, waited=waited)

    command("export_study", "night", tmp_path)
    rows = csv.DictReader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert [row["answer"] for row in rows] == ["0h05", "0h10", "1h15"]
    assert command("import_study", tmp_path, "--study", "copy")[0] == 0
    copied = Response.objects.filter(form__study__slug="copy")
    assert [one.answers["waited"] for one in copied] == [5, 10, 75]

    (figures,) = report(command, "copy")["items"]
    assert (figures["kind"], figures["n"], figures["mean"], figures["median"]) == ("minutes", 3, 30, 10)
    panel = present(ANALYSES["survey"], compute_figures(study, ANALYSES["survey"], {})).panels[0]
    assert panel.answer.startswith("The middle answer is 10, and the average 30.0")
    assert "Minutes waited" in str(panel.chart["layout"]["xaxis"])


@pytest.mark.parametrize("kind", ["minutes", "grid"])
def test_a_form_holds_only_types_that_can_be_stored(kind):
    with pytest.raises(Refusal, match="kind is one of: likert, single, multiple"):
        definition([item("a", kind, low=1, high=5)])
