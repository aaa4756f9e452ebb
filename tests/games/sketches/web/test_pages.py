from threading import BoundedSemaphore
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from backtalk.jobs.progress import silent
from backtalk.models import RuleVersion, Study
from backtalk.studies import create_study
from backtalk_games.sketches.shipped import source_of
from backtalk_games.sketches.web import soundtracks, workbench
from backtalk_games.sketches.web.example import fill_example
from backtalk_games.sketches.web.models import Soundtrack
from backtalk_games.sketches.web.versions import save_sketch
from backtalk_games.web import running, seating
from tests.games.web.plays import Phone
from tests.makers import add_member, make_user, make_version, pages_for

HERE = "/studies/night/sketches/"
BAG = source_of("inventory")
MUSIC = b"OggS" + bytes(range(256)) * 100


def save(member, **given):
    return pages_for(member).post(f"{HERE}workbench/save/", {"source": BAG, "game": "Bag"} | given).json()


def upload(member, name, audio):
    file = SimpleUploadedFile(name, audio, "text/html")
    return pages_for(member).post(f"{HERE}soundtracks/", {"audio": file}, follow=True).text


def test_saving_makes_a_game_and_then_its_next_versions(study):
    designer = add_member(study, "designer")
    assert save(designer) == {"next": HERE}
    save(
        designer,
        game=" bag",
        source="#const n = 1.\r\n" + BAG,
        constants="#const n = 2",
        max_steps=9,
        note="Two",
    )
    first, second = RuleVersion.objects.all()
    assert (str(first), str(second), second.note) == ("Bag · v1", "Bag · v2", "Two")
    assert second.parameters == {
        "players": 1,
        "source": "#const n = 1.\n" + BAG,
        "constants": {"n": 2},
        "max_steps": 9,
    }
    download = pages_for(designer).get(f"{HERE}versions/{second.pk}/download/")
    assert download.text == f"#const n = 1.\n{BAG}\n% This version sets n = 2.\n"


def test_the_list_leaves_out_the_buttons_for_games_at_a_table(owner):
    save(owner)
    [row] = pages_for(owner).get(HERE).context["rows"]
    assert {label for label, _ in row["links"]} == {"Workbench", "Ask the solver", "Experiment"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"source": BAG + "ui_token(cat)."}, "Line 11: The token cat has no place"),
        ({"game": "spies"}, "is not a sketch"),
        ({"game": ""}, "Game: This field is required."),
        ({"constants": "speed"}, "In the constants: Line 1"),
        ({"max_steps": 0}, "Max steps: it must be 1 or more"),
    ],
)
def test_a_refused_save_says_why_and_leaves_nothing(study, owner, given, words):
    make_version(study)
    assert words in save(owner, **given)["errors"][0]["message"]
    assert [game.name for game in study.games.all()] == ["Spies"]


def test_the_workbench_steps_from_a_state_and_trusts_neither_state_nor_events(owner):
    def step(state, events):
        body = {"source": BAG, "state": state, "events": events}
        return pages_for(owner).post(f"{HERE}workbench/step/", body).json()

    assert step("has(map)\r\nhas(rope)", "take(lamp)")["state"] == ["has(lamp)", "has(map)", "has(rope)"]
    assert step("has(map)", "take(map)")["errors"] == [
        {"line": None, "message": "take(map) is not possible here."}
    ]
    assert "does not declare" in step("a). b(", "")["errors"][0]["message"]


def test_drafts_cannot_take_all_the_servers_threads(owner, monkeypatch):
    monkeypatch.setattr(workbench, "_waiting", BoundedSemaphore(0))
    assert pages_for(owner).post(f"{HERE}workbench/check/", {"source": BAG}).status_code == 429


def test_only_designers_change_sketches_and_only_their_own_studys(study, owner, blind):
    other = save_sketch(create_study(make_user("other"), "Other"), "Theirs", "", {"source": BAG})
    assert "Theirs" not in pages_for(blind).get(HERE).text
    for path in (f"workbench/?version={other.pk}", f"versions/{other.pk}/download/", "workbench/?start=../x"):
        assert pages_for(owner).get(HERE + path).status_code == 404
    for path in ("workbench/check/", "workbench/step/", "workbench/read/", "workbench/save/", "soundtracks/"):
        assert pages_for(blind).post(HERE + path).status_code == 403


def test_ticks_are_logged_beside_clicks_and_the_play_is_an_ordinary_session(study, owner, monkeypatch):
    clock = SimpleNamespace(seconds=0.0, time=lambda: clock.seconds)
    monkeypatch.setattr(running, "time", clock)
    phone = Phone(seating.start_solo(save_sketch(study, "DrillBot", "", {}), "").play, 1)
    phone.look()
    clock.seconds = 60
    phone.move("start")
    clock.seconds = 61
    phone.move("input:ui_click_token(rock(a,1))")
    clock.seconds = 62
    assert phone.move("stop")["view"]["details"] == ["Energy: 8"]
    session = study.sessions.get()
    steps = session.events.filter(kind="step")
    assert [(one.turn, one.data["input"]) for one in steps] == [
        (1, "ui_click_token(rock(a,1))"),
        (2, "ui_tick"),
    ]
    assert all(one.at for one in steps)
    assert (session.status, session.turns, session.ending, session.seats.get().score) == (
        "finished",
        2,
        "stopped",
        0,
    )
    frames = pages_for(owner).get(f"/studies/night/sessions/{session.pk}/replay/frames/").json()
    assert [frame["view"]["places"]["rock(a,1)"] for frame in frames] == ["a", "inventory", "inventory"]


def test_a_tester_hears_only_the_soundtrack_of_their_game(study, owner, client):
    assert "ui_soundtrack(&quot;deep-mine&quot;)" in upload(owner, "Deep Mine.OGG", MUSIC)
    upload(owner, "unreleased.mp3", b"ID3 secret")
    urls = [
        seating.start_solo(save_sketch(study, "Bag", "", {"source": BAG + more}), "").get_absolute_url()
        + "soundtrack/?name=unreleased"
        for more in ("ui_soundtrack(deep_mine).", "")
    ]
    whole, part = client.get(urls[0]), client.get(urls[0], headers={"Range": "bytes=1-3"})
    assert (whole.content, whole["Content-Type"], whole["X-Content-Type-Options"]) == (
        MUSIC,
        "audio/ogg",
        "nosniff",
    )
    assert (part.status_code, part.content, part["Content-Range"]) == (206, b"ggS", f"bytes 1-3/{len(MUSIC)}")
    assert client.get(urls[0], headers={"Range": "bytes=99999-"}).status_code == 416
    assert client.get(urls[1]).status_code == 404


def test_soundtracks_are_bounded_and_can_be_removed(owner, monkeypatch):
    monkeypatch.setattr(soundtracks, "MAX_SOUNDTRACKS", 1)
    assert "must be an MP3" in upload(owner, "a.mp3", b"<script>")
    assert "up to 8 MB" in upload(owner, "a.mp3", b"ID3" + bytes(soundtracks.MAX_BYTES))
    upload(owner, "a.ogg", MUSIC)
    assert "already a soundtrack called" in upload(owner, "A.ogg", MUSIC)
    assert "up to 1 soundtracks" in upload(owner, "b.ogg", MUSIC)
    pages_for(owner).post(f"{HERE}soundtracks/", {"remove": "a"})
    assert not Soundtrack.objects.exists()


@pytest.mark.parametrize("name", ["study.zip", "study.xlsx"])
def test_a_sketch_its_play_and_its_soundtrack_survive_export_and_import(study, command, tmp_path, name):
    soundtracks.add_soundtrack(study, "mine.ogg", MUSIC)
    version = save_sketch(study, "Bag", "", {"source": BAG + "% é\n"})
    Phone(seating.start_solo(version, "").play, 1).move("stop")
    assert command("export_study", "night", tmp_path / name)[::2] == (0, "")
    for _ in range(2):
        assert command("import_study", tmp_path / name, "--study", "copy")[::2] == (0, "")
    copy = Study.objects.get(slug="copy")
    assert [(one.name, one.content_type, bytes(one.audio)) for one in copy.soundtracks.all()] == [
        ("mine", "audio/ogg", MUSIC)
    ]
    assert copy.sessions.get().version.parameters == version.parameters


def test_a_soundtrack_with_a_piece_missing_is_refused(study, session, command, tmp_path):
    soundtracks.add_soundtrack(study, "mine.ogg", MUSIC)
    command("export_study", "night", tmp_path / "out")
    table = tmp_path / "out" / "soundtracks.csv"
    table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:-1]))
    code, _, said = command("import_study", tmp_path / "out", "--study", "copy")
    assert (code, "is missing or repeated" in said) == (1, True)


def test_the_example_has_drillbot_once(study):
    for _ in range(2):
        fill_example(study, silent)
    assert [(str(one), one.parameters["constants"]) for one in RuleVersion.objects.all()] == [
        ("DrillBot 6000 · v1 against the clock", {}),
        ("DrillBot 6000 · v2 turn by turn", {"tick_ms": 0}),
    ]


@pytest.mark.parametrize("typed", ["[" * 2000, "9" * 5000], ids=["deep", "long"])
def test_constants_that_the_parser_gives_up_on_come_back_as_typed(study, owner, typed):
    save(owner)
    url = f"/studies/night/games/{study.games.get().pk}/versions/new/"
    page = pages_for(owner).post(url, {"name": "v2", "rule-source": BAG, "rule-constants": typed}).text
    assert ("nested too deeply, or holds too long a number" in page, typed in page) == (True, True)


def test_a_save_that_is_sent_again_makes_one_version(study, owner):
    for more in ({}, {}, {"max_steps": 9}, {"max_steps": 9, "name": "v2"}):
        assert save(owner, **more) == {"next": HERE}
    assert [one.name for one in study.games.get().versions.all()] == ["v1", "v2"]
