"""import_answers, on real exports and on each tool's layout."""

import csv
import json
from datetime import UTC, datetime

import openpyxl
import pytest

from backtalk.models import Study
from backtalk.participants.withdrawal import withdraw
from backtalk_surveys.importing.cells import number_readings
from backtalk_surveys.importing.options import named_columns
from backtalk_surveys.models import Form, Response
from backtalk_surveys.responses.erasure import erase
from backtalk_surveys.responses.reading import Codebook
from tests.makers import finish, real_data
from tests.surveys.makers import definition, item, likert, publish, report, table

QUALTRICS = """StartDate,EndDate,Status,IPAddress,Finished,ResponseId,Q1_1,Q1_2,Q2
Start Date,End Date,Response Type,IP Address,Finished,Response ID,Rate - Fun,Rate - Dull,Why?
"{""ImportId"":""startDate""}",{},{},{},{},{},{},{},{}
2025-03-01 10:00:00,2025-03-01 10:05:00,IP Address,192.0.2.1,True,R_1,Strongly agree,Somewhat disagree,Quick
2025-03-01 10:00:00,2025-03-01 10:06:00,Survey Preview,,True,R_2,Strongly agree,Strongly agree,test
2025-03-01 10:00:00,2025-03-01 10:07:00,IP Address,192.0.2.2,False,R_3,Somewhat agree,-99,
"""
MICROSOFT = """ID;Start time;Completion time;Email;Name;Fun;Minutes
1;13.03.2025 10:00;13.03.2025 10:05;anonymous;;-2 (disagree);12,5
2;13.03.2025 11:00;13.03.2025 11:05;b@example.org;B;3 (agree);40
"""
GOOGLE = """"Timestamp","Fun, overall","How often?","Comment","Comment"
"2025/03/01 7:16:38 PM GMT+2","4","Never","=1+1","b"
"2025/03/01 7:16:38 PM GMT+2","4","Never","=1+1","b"
"2025/03/01 7:20:00 PM GMT+2","2","Often","",""
"""


@pytest.fixture
def bring(command, tmp_path):
    """Import a text or a file. Returns the outcome, or the refusal's text."""

    def run(content, *options, name="answers.csv", slug="s"):
        if isinstance(content, str):
            (tmp_path / name).write_text(content)
        path = tmp_path / name if isinstance(content, str) else content
        code, out, err = command("import_answers", path, "--study", slug, "--json", *options)
        return err if code else json.loads(out)

    return run


def answers():
    return [one.answers for one in Response.objects.all()]


def test_limesurvey_gives_all_165_of_its_authors_scores(bring, command, tmp_path):
    folder = real_data("limesurvey-sus")
    columns = ",".join(f"NOTATION01[SQ{number:03}]" for number in range(1, 11))
    for options, added in ((("--columns", columns), 55), ((), 110), (("--columns", columns), 0)):
        assert bring(folder / "export.csv", "--form", "sus", *options)["added"] == added
    found = [
        (one["form"], one["occasion"], one["n"], round(one["mean"], 4), round(one["alpha"], 4))
        for one in report(command, "s")["scales"]
    ]
    assert found == [
        ("sus", "NOTATION01", 55, 49.6818, 0.8862),
        ("sus", "NOTATION02", 55, 56.3182, 0.9062),
        ("sus", "NOTATION03", 55, 58.0, 0.9113),
    ]
    assert command("export_study", "s", tmp_path / "out")[0] == 0
    ours = list(csv.DictReader((tmp_path / "out/scale_scores.csv").open(encoding="utf-8-sig")))
    theirs = list(csv.DictReader((folder / "author-scores.csv").open()))
    blocks = {
        name: f"NOTATION0{n}" for n, name in enumerate(dict.fromkeys(row["notation"] for row in theirs), 1)
    }
    assert len(ours) == len(theirs) == 165
    assert {(row["occasion"], row["response"]): float(row["score"]) for row in ours} == {
        (blocks[row["notation"]], row["id"]): float(row["sus"]) for row in theirs
    }


def test_the_google_forms_workbook_imports_whole(bring):
    path = real_data("google-forms") / "responses.xlsx"
    assert [bring(path)["added"] for _ in range(2)] == [14, 0]
    _, *rows = openpyxl.load_workbook(path).active.values
    keys = list(Form.objects.get().working.items)
    stored = [
        (one.answered_at.replace(tzinfo=None), *map(one.answers.get, keys)) for one in Response.objects.all()
    ]
    assert stored == [
        tuple(cell.strip() or None if isinstance(cell, str) else cell for cell in row) for row in rows
    ]
    assert len(stored[0]) == 41
    assert [one.column for one in Form.objects.get().working.items.values() if one.personal] == [
        "Initial (name)"
    ]


def test_qualtrics_has_three_header_rows_previews_and_personal_columns(bring, command):
    outcome = bring(QUALTRICS, "--scale", "fun=Q1_1,-Q1_2")
    assert (outcome["tool"], outcome["added"]) == ("Qualtrics", 2)
    assert answers() == [
        {"ipaddress": "192.0.2.1", "q1_1": 5, "q1_2": 2, "q2": "Quick"},
        {"ipaddress": "192.0.2.2", "q1_1": 4},
    ]
    assert list(Response.objects.values_list("key", "finished")) == [("R_1", True), ("R_3", False)]
    assert Form.objects.get().working.items["q1_2"].text == "Rate - Dull"
    figures = report(command, "s")
    assert [(one["n"], one["mean"], one["incomplete"]) for one in figures["scales"]] == [(1, 4.5, 1)]
    assert "192.0.2" not in json.dumps(figures)


def test_a_qualtrics_workbook_has_two_header_rows_and_matches_its_csv(bring, tmp_path):
    bring(QUALTRICS)
    workbook, rows = openpyxl.Workbook(), list(csv.reader(QUALTRICS.splitlines()))
    for row in rows[:2] + rows[3:]:
        workbook.active.append(row)
    workbook.save(tmp_path / "other name.xlsx")
    outcome = bring(tmp_path / "other name.xlsx")
    assert (outcome["added"], outcome["skipped"], Form.objects.count()) == (0, 2, 1)


@pytest.mark.parametrize(
    "header", ["Start time;Completion time;Email;Name", "Startzeit;Fertigstellungszeit;E-Mail;Nom"]
)
def test_microsoft_forms_in_any_language(bring, header):
    assert (
        bring(MICROSOFT.replace("Start time;Completion time;Email;Name", header))["tool"] == "Microsoft Forms"
    )
    assert [(one["fun"], one["minutes"]) for one in answers()] == [(-2, 12.5), (3, 40)]
    assert [one.personal for one in Form.objects.get().working.items.values()] == [True, True, False, False]
    assert Response.objects.first().answered_at == datetime(2025, 3, 13, 10, 5, tzinfo=UTC)


def test_rows_with_no_id_match_by_content_and_occurrence(bring):
    assert bring(GOOGLE, "--words", "Never,Sometimes,Often")["added"] == 3
    assert answers()[0] == {"fun_overall": 4, "how_often": 1, "comment": "=1+1", "comment_2": "b"}
    assert Response.objects.first().answered_at == datetime(2025, 3, 1, 17, 16, 38, tzinfo=UTC)
    later = GOOGLE + GOOGLE.splitlines()[1] + '\n"2025/03/02 9:00:00 AM GMT+2","7","Sometimes","",""\n'
    outcome = bring(later, name="answers (1).csv")
    assert (outcome["added"], outcome["skipped"]) == (2, 3)
    assert [one.form_definition.items["fun_overall"].high for one in Form.objects.get().versions.all()] == [
        5,
        7,
    ]


def test_a_scale_can_be_added_by_importing_again(bring, command):
    text = "a,b\n1,4\n2,4\n3,2\n"
    bring(text)
    assert "from 1 to 5" in bring(text, "--scale", "s=A,-b")["notices"][0]
    assert report(command, "s")["scales"][0]["mean"] == pytest.approx((1.5 + 2 + 3.5) / 3)
    assert bring(text, "--scale", "s=A,-b", "--range", "1..4")["added"] == 0
    assert report(command, "s")["scales"][0]["mean"] == pytest.approx((1 + 1.5 + 3) / 3)


def test_a_changed_response_is_refused_by_name_unless_replaced_or_kept_apart(bring):
    bring("id,fun\n1,3\n2,4\n")
    assert "The response “2” is already in the study" in bring("id,fun\n1,3\n2,5\n3,1\n")
    assert answers() == [{"fun": 3}, {"fun": 4}]
    assert bring("id,fun\n1,3\n2,5\n", "--replace")["replaced"] == 1
    assert bring("id,fun\n1,2\n", "--occasion", "week 2")["added"] == 1
    assert answers() == [{"fun": 3}, {"fun": 5}, {"fun": 2}]


TEN = ",".join("abcdefghij")


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (
            f"{TEN}\n1,2,3,4,5,1,2,3,4,5\n1,2,3,4,6,1,2,3,4,5\n",
            ["--form", "sus", "--columns", TEN],
            "row 3, column e: 6 is above",
        ),
        (f"{TEN}\n1,2,3,4,5,1,2,3,4,5\n", ["--form", "sus", "--columns", "a,b"], "has 10 items, but 2"),
        (f"{TEN}\n1,2,3,4,5,1,2,3,4,5\n", ["--form", "suss", "--columns", TEN], "There is no form “suss”"),
        ("a,b\n1,2\n", ["--scale", "s=a,c"], "no column “c”"),
        (f"{TEN},k,l,m,n,o,Q[01]\n{'1,' * 15}1\n", ["--scale", "s=a,Q[1]"], "The nearest are: “Q[01]”."),
        ("a,b\n1,2\n", ["--range", "1..7=c*"], "no column “c*”"),
        ("a,b\n1,9\n", ["--range", "1..7=b"], "row 2, column b: 9 is above"),
        ("a,b\n1,2\n", ["--scale", "s=a,-a"], "named twice"),
        ("a,b\n1,2\n", ["--scale", "a,b"], "is not a scale"),
        ("a,b\n1,2\n2,Often\n", ["--scale", "s=a,-b"], "row 3, column b: “Often” is not a number"),
        ("a,b\n1,2\n1,2,3\n", [], "under no header"),
        ("id,a\n1,2\n1,3\n", [], "An earlier row has the id “1”"),
        ("a,b\n", [], "no responses"),
        ("", [], "holds no table"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(bring, text, options, cause):
    assert cause in bring(text, *options)
    assert (Study.with_hidden.count(), Form.with_hidden.count(), Response.with_hidden.count()) == (0, 0, 0)


def test_totals_and_stray_words_are_not_misread_in_silence(bring):
    notices = bring("id,fun,minutes\n1.0,3,10\n2.0,4,about 12\n3.0,4,9\nTotal,11,19\n")["notices"]
    assert notices == [
        "Totals and averages were left out: row 5.",
        "The column “minutes” is mostly numbers, but is read as text for “about 12”.",
        "The file does not give its ratings' ranges. They were taken to be: 1 to 5 for 1 item. If that is wrong, "
        "give the range of the ratings (--range 1..7, or --range 0..10=Q4,Q5 for some).",
    ]
    assert list(Response.objects.values_list("key", flat=True)) == ["1", "2", "3"]
    in_doubt = bring("pace,fun\nSlow,3\nAverage,4\n", name="other.csv")
    assert (in_doubt["added"], in_doubt["notices"][0][:27]) == (2, "Row 3 starts with “Average”")
    assert bring("who,luck\nAnn,3\nBob,4\nSumme,7\nAverage,3.5\n", name="third.csv")["added"] == 2


def test_guessed_points_of_agreement_are_told_and_can_be_put_right(bring):
    text = "id,fun\n1,Disagree\n2,Strongly agree\n"
    assert "counted from 1 to 5" in bring(text)["notices"][0]
    bring(text, "--words", "Strongly disagree,Disagree,Agree,Strongly agree", "--replace")
    assert (answers(), Form.objects.get().working.items["fun"].ends) == ([{"fun": 2}, {"fun": 4}], (1, 4))


def test_replacing_keeps_the_answers_and_the_seat_that_the_file_says_nothing_of(bring, study):
    table(study)
    publish(study, definition([likert("fun"), item("name", "short_text")]))
    first = bring("id,session,seat,fun,name\n1,t1,Red,3,Kim\n", "--form", "debrief", slug=study.slug)
    assert first["notices"] == ["Not kept as personal data until the form flags its questions so: name."]
    assert bring("id,fun\n1,4\n", "--form", "debrief", "--replace", slug=study.slug)["replaced"] == 1
    kept = Response.objects.get()
    assert (kept.answers, kept.not_asked) == ({"fun": 4, "name": "Kim"}, [])
    assert (kept.seat.name, kept.participant.pseudonym) == ("Red", "Red of t1")


def test_a_guessed_range_can_be_put_right(bring):
    bring("fun\n2\n4\n")
    assert bring("fun\n2\n4\n", "--range", "1..7")["added"] == 0
    assert Form.objects.get().working.items["fun"].ends == (1, 7)


def test_a_dry_run_stores_nothing(bring):
    assert (bring(GOOGLE, "--dry-run")["added"], Study.objects.count()) == (3, 0)


def test_columns_that_tie_a_row_are_no_questions_of_a_new_form(bring):
    bring("Session,Seat,Fun,Why\nT1,Red,4,Quick\nT1,Blue,2,Slow\n")
    assert [sorted(one) for one in answers()] == [["fun", "why"]] * 2


def test_rows_are_tied_to_seats_and_stay_out_once_erased_or_withdrawn(bring, study):
    game = table(study)
    finish(game)
    publish(
        study,
        definition(
            [likert("fun"), item("cues", "multiple", options=["Eyes, hands", "Voice"]), likert("new")]
        ),
    )
    text = (
        'Session,Seat,Rate it [fun?],cues?\nT1,red,Agree,"Voice, Eyes, hands"\nt1,Blue,2,Voice;\nt9,Red,1,\n'
    )

    def again():
        return bring(text, "--form", "debrief", slug=study.slug)

    assert "does not have: 1" in " ".join(again()["notices"])
    red, _, loose = Response.objects.all()
    assert (red.seat.name, red.participant.pseudonym, red.occasion, loose.session) == (
        "Red",
        "Red of t1",
        "after play",
        None,
    )
    assert (red.answers, red.not_asked) == ({"fun": 4, "cues": ["Eyes, hands", "Voice"]}, ["new"])
    assert (red.fields, loose.fields) == ({}, {"Session": "t9", "Seat": "Red"})
    withdraw(red.participant)
    erase(study, [loose])
    assert (again()["added"], answers()) == (0, [{"fun": 2, "cues": ["Voice"]}])


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("4 - agree", 4),
        ("-2 (disagree)", -2),
        ("−3 = not at all", -3),
        ("+1", 1),
        ("Agree (4)", 4),
        ("18-24", None),
        ("3rd place", None),
        ("5 - 10 hours", None),
    ],
)
def test_a_labelled_number_is_its_number(text, number):
    assert set(number_readings(text).values()) == {number} - {None}


def test_columns_may_be_named_in_runs_and_may_hold_commas():
    headers = ["Fun, overall", "Fun", "b", "c", "d..."]
    assert named_columns("fun, overall, -FUN;b..d...", headers, signed=True) == [
        (0, False),
        (1, True),
        (2, False),
        (3, False),
        (4, False),
    ]


def test_headers_that_ask_who_someone_is_are_personal(bring):
    personal = [
        "Initial (name)",
        "Name (optional)",
        "Nickname or initials",
        "Player name",
        "Please enter your name:",
    ]
    personal += ["Date of birth", "Phone number (if we may call)"]
    others = ["Name a card that you liked", "Character name", "Initial impression", "Mobile [Ease of use]"]
    bring(",".join(personal + others) + "\n" + "Kim," * 6 + "0123 456,Spy,Red,Good,4 - agree\n")
    items = Form.objects.get().working.items.values()
    assert {one.column: one.personal for one in items} == {
        name: name in personal for name in personal + others
    }


def test_some_ratings_can_be_given_a_range_of_their_own(bring, command):
    def ranges():
        return [one.ends for one in Form.objects.get().working.items.values()]

    text = "id,Easy,Like the art,Like the pace,Tell a friend\n1,4,2,8,3\n2,5,6,3,4\n"
    bring(text)
    assert ranges() == [(1, 5), (1, 7), (1, 10), (1, 5)]
    again = bring(
        text,
        "--range",
        "1..10=like*",
        "--range",
        "0..10=Tell a friend",
        "--scale",
        "s=-Like the art,Like the pace",
    )
    assert (again["added"], again["notices"]) == (0, ["This makes version 2 of the form."])
    assert ranges() == [(1, 5), (1, 10), (1, 10), (0, 10)]
    assert report(command, "s")["scales"][0]["mean"] == (9 + 8 + 5 + 3) / 4


def test_an_instrument_with_no_wording_names_its_items_by_their_place(bring, command):
    bring(f"{TEN}\n1,2,3,4,5,1,2,3,4,5\n", "--form", "sus", "--columns", TEN)
    texts = [one["text"] for one in report(command, "s")["items"][:2]]
    assert texts == ["SUS item 1", "SUS item 2 (reversed in the score)"]
    bring(f"{TEN}\n5,1,5,1,5,1,5,1,5,1\n", "--form", "sus", "--columns", TEN, "--occasion", "later")
    assert (
        "SUS (later) averages 100.00 on a scale of 0 to 100, the highest. The lowest is SUS"
        in command("report", "s", "survey")[1]
    )


def test_ratings_on_another_range_are_converted_to_an_instruments(bring):
    text = "Mental,Physical,Temporal,Performance,Effort,Frustration\n21,11,16,16,17,17\n1,1,1,1,1,1\n"
    assert "No rating is above 21" in bring(text, "--form", "tlx", "--dry-run")["notices"][0]
    assert "21 is above the highest value, 20" in bring(text, "--form", "tlx", "--range", "1..20")
    assert [bring(text, "--form", "tlx", "--range", "1..21")["added"] for _ in range(2)] == [2, 0]
    scores = [Codebook.of(one.form).scores(one)["Raw TLX"] for one in Response.objects.all()]
    assert scores == pytest.approx([(100 + 50 + 75 + 75 + 80 + 80) / 6, 0])
    assert "has 5 points" in bring(f"{TEN}\n{'1,' * 9}7\n", "--form", "sus", "--range", "1..7")


@pytest.mark.parametrize("options", [("--range", "1..7"), ()])
def test_the_pxi_on_1_to_7_is_moved_to_its_own_range(bring, options):
    header = ",".join(f"q{number}" for number in range(30))
    assert "4 is above" in bring(f"{header}\n{'2,' * 29}4\n", "--form", "pxi")
    outcome = bring(f"{header}\n{','.join('147' * 10)}\n", "--form", "pxi", *options)
    assert outcome["notices"] == ["Ratings from 1 to 7 were converted to the form's -3 to 3."]
    assert list(answers()[0].values()) == [-3, 0, 3] * 10


def test_a_scale_given_again_puts_the_earlier_scoring_right(bring, command):
    for scale in ("s=a,b", "s=a,-b"):
        bring("a,b\n1,4\n2,4\n", "--scale", scale)
    assert [(one["n"], one["mean"]) for one in report(command, "s")["scales"]] == [(2, 1.75)]


@pytest.mark.parametrize(
    "header",
    ["Player", "Player 2", "Playtester (optional)", "Who are you?", "Spieler", "Participant", "Played by"],
)
def test_a_column_that_says_who_answered_is_in_no_export(bring, command, tmp_path, header):
    outcome = bring(f"{header},Players,Player: in control\nMarguerite,4,Agree\nOswald,3,Disagree\n")
    assert f"Kept as personal data: {header}." in outcome["notices"]
    assert command("export_study", "s", tmp_path / "out")[0] == 0
    assert not [path.name for path in (tmp_path / "out").iterdir() if "Marguerite" in path.read_text()]
