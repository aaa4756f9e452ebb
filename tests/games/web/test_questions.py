from backtalk_surveys import questionnaires
from tests.games.web.plays import Phone, finish, start
from tests.makers import add_member, pages_for

PLAY = "/studies/night/play/"
ASK = "/studies/night/ask-after-play/"


def test_one_click_has_a_questionnaire_follow_every_game(study, owner):
    play, pages = start(study, max_turns=1), pages_for(owner)
    setting_up = f"{PLAY}versions/{play.session.version_id}/"
    for path in (PLAY, setting_up, f"{setting_up}share/"):
        assert "Add a two-minute questionnaire" in pages.get(path).text
    sent = [pages.post(ASK, {"next": back}).url for back in (setting_up, "//elsewhere.test/")]
    assert sent == [setting_up, study.get_absolute_url()]
    form = study.forms.get()
    assert f'offered <a href="{form.get_absolute_url()}">{form.title}</a>.' in pages.get(setting_up).text
    finish(play)
    assert [task["title"] for task in Phone(play, 1).look()["tasks"]] == [form.title]


def test_the_ready_made_draft_is_published_but_an_edited_one_is_not(study, owner):
    draft = questionnaires.add_ready_made(study, "two-minutes")
    pages_for(owner).post(ASK)
    assert list(study.forms.values_list("pk", "open")) == [(draft.pk, True)]
    study.forms.all().delete()
    draft = questionnaires.add_ready_made(study, "two-minutes")
    questionnaires.edit_draft(draft, lambda old: old.model_copy(update={"title": "Half done"}))
    pages_for(owner).post(ASK)
    assert [(form.title == "Half done", form.open) for form in study.forms.all()] == [
        (True, False),
        (False, True),
    ]


def test_an_observer_is_told_who_can_add_one(study):
    pages = pages_for(add_member(study, "observer"))
    assert "A researcher or designer can add one" in pages.get(PLAY).text
    assert (pages.post(ASK).status_code, study.forms.count()) == (403, 0)
