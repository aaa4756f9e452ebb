import csv
import html
import re

import pytest
from scipy import stats

from backtalk.jobs.progress import silent
from backtalk.jobs.runner import run_due_jobs
from backtalk.live import setups
from backtalk.live.description import Description
from backtalk.models import DrawSource, Job
from backtalk.studies import create_study, games
from backtalk_analytics.comparison.aims import Aim, aim_of, set_aim
from backtalk_analytics.comparison.example import name_aims
from backtalk_analytics.comparison.figures import read_stored
from backtalk_analytics.comparison.panels import present
from backtalk_analytics.comparison.results import compare_versions
from backtalk_analytics.comparison.rules import rule_changes
from backtalk_analytics.experiments import estimating
from backtalk_analytics.sharing.models import SharedReport
from backtalk_analytics.statistics.figures import as_json
from tests.analytics.experiments.making import finished
from tests.makers import add_member, api_for, finish, make_user, make_version, pages_for
from tests.surveys.makers import publish, respond, table

URL, API = "/studies/night/compare/", "/api/v1/studies/night/comparison/"
LONG, SHORT = [19, 21, 20, 23, 18, 22], [12, 14, 11, 13, 15, 12]
NOISY = [14, 25, 17, 22, 16]


def lengths(first, second, **more):
    return [
        {"version": version, "turns": turns} | more
        for version, some in (("v1", first), ("v2", second))
        for turns in some
    ]


def cell(figures, key, column="people"):
    return next(one for one in figures["measures"] if one["key"] == key)[column]


def said(figures):
    return " ".join([figures["headline"], *(one["text"] for one in figures["findings"])]).strip()


def test_the_page_opens_on_the_game_that_was_played_last(played, study, owner):
    played(*lengths([19], [12], played_at="2025-03-01"))
    for name in ("a", "b"):
        make_version(study, "Not played yet", name)
    shown = pages_for(owner).get(URL).context
    assert (shown["first"].name, shown["second"].name) == ("v1", "v2")


def test_a_paper_game_is_compared_with_no_engine(played, compare):
    played(*lengths(LONG, SHORT))
    found = compare()
    turns = cell(found, "turns")
    assert (turns["first"], turns["verdict"]) == ({"mean": 20.5, "n": 6, "clusters": 6}, "changed")
    assert turns["difference"] == pytest.approx(77 / 6 - 20.5)
    assert turns["ci"] == pytest.approx(
        list(stats.ttest_ind(SHORT, LONG, equal_var=False).confidence_interval())
    )
    assert (turns["adjusted"], turns["chance_rose"] < 0.001, turns["settled"]) == (
        turns["difference"],
        True,
        True,
    )
    assert said(found) == (
        "v2 is clearly shorter: 12.8 turns, down from 20.5. "
        "Give or take luck, that is a fall of between 5.5 and 9.8 turns. "
        "The players were new to the game in v1, so practice may be part of it."
    )
    assert (found["source"], found["bots"]["origin"]) == ("real", None)
    assert cell(compare("V2", "v1"), "turns")["ci"] == pytest.approx([-limit for limit in turns["ci"][::-1]])


@pytest.mark.parametrize(
    ("second", "aim", "outcome", "words"),
    [
        (SHORT, Aim("turns", "down"), "worked", "Yes. v2 is clearly shorter: 12.8 turns, down from 20.5."),
        (
            SHORT,
            Aim("turns", "down", 7),
            "worked",
            "It may yet be less than the fall of 7 turns that was wanted.",
        ),
        (
            SHORT,
            Aim("turns", "down", 15),
            "smaller",
            "That is short of the fall of 15 turns that was wanted.",
        ),
        (SHORT, Aim("turns", "up"), "backfired", "No. v2 is clearly shorter"),
        (SHORT, Aim("turns"), "moved", "Yes. v2 is clearly shorter"),
        (LONG, Aim("turns", "down", 5), "fell_short", "That rules out the fall of 5 turns that was wanted."),
        (NOISY, Aim("turns", "down", 3), "open", "of each version to be sure of a change of 3 turns."),
        (LONG, None, "open", "v2 takes 20.5 turns, against 20.5 in v1. Can’t tell yet"),
        (SHORT[:3], Aim("turns", "down"), "open", "about 2 more games of v2 should settle it."),
        (SHORT, Aim("margin", "down"), "no_data", "both versions. v2 is clearly shorter"),
    ],
)
def test_the_answer_follows_the_aim(played, second, aim, outcome, words):
    versions = played(*lengths(LONG, second))
    set_aim(versions[1], aim)
    found = as_json(compare_versions(*versions))
    assert (found["outcome"], words in said(found)) == (outcome, True), said(found)
    assert not re.search(
        "no difference|unchanged|did not change|no effect", str(present(read_stored(found))), re.IGNORECASE
    )


def test_five_games_say_how_many_it_would_take(played):
    versions = played(
        *(
            {"version": v, "winner": w}
            for v, some in (("v1", "11112"), ("v2", "11222"))
            for w in map(int, some)
        )
    )
    set_aim(versions[1], Aim("wins.position.1", "down", 30))
    found = as_json(compare_versions(*versions))
    plan = cell(found, "wins.position.1")["plan"]
    assert (plan["change"], plan["basis"]) == (-0.3, "wanted")
    assert found["headline"].startswith("Seat 1 wins 40% of games in v2, against 80% in v1. Can’t tell yet")
    assert f"would take about {plan['more'][0]} more games of each version" in said(found)
    assert "named after 5 games of “v2”" in present(read_stored(found)).cautions[-1]


def test_what_cannot_be_compared_is_left_out_and_counted(played, compare):
    odd = [{"pilot": "yes"}, {"status": "running"}, {"status": "abandoned"}, {"rule_changed": "Yes"}]
    odd += [{"kinds": ("human", "bot")}, {"source": "simulated"}]
    bots = lengths([5, 7], [3], kinds=("bot", "bot"))
    played(
        *lengths([10], [20], rule_changed="no"), *({"version": "v2", "turns": 99} | one for one in odd), *bots
    )
    found = compare()
    assert [cell(found, "turns", column)["difference"] for column in ("people", "bots")] == [10, -3]
    reasons = ("pilots", "running", "abandoned", "rule_changed", "mixed", "simulated")
    assert found["left_out"] == {why: [0, 1] for why in reasons} | {"people": [0, 0], "bots": [0, 0]}
    assert present(read_stored(found)).cautions[0] == (
        "Left out: 1 pilot, 1 running session, 1 abandoned session, 1 session whose rule changed in mid-game, "
        "1 session of people against bots, 1 simulated session."
    )
    against = compare("--company", "mixed")
    assert (cell(against, "turns")["second"]["mean"], against["left_out"]["people"]) == (99, [1, 1])


def test_the_habits_of_groups_that_played_both_versions_cancel(played, compare):
    habits = [20, 35, 50, 65, 80, 95]
    played(
        *({"version": "v1", "turns": turns, "group": f"club {turns}"} for turns in habits),
        *({"version": "v2", "turns": turns - 10 - turns % 2, "group": f"Club {turns}"} for turns in habits),
    )
    found = compare()
    assert (found["people"]["shared_clusters"], cell(found, "turns")["verdict"]) == (6, "changed")
    assert cell(compare("--unit", "game"), "turns")["verdict"] == "open"


def test_one_regular_group_gets_a_verdict_for_these_players(played, compare):
    played(*lengths(LONG, SHORT, group="Tuesday"))
    found = compare()
    assert cell(found, "turns")["settled"]
    assert "Another group may play differently" in present(read_stored(found)).panels[0].definition


def test_unlike_player_counts_are_allowed_for_and_a_filtered_comparison_is_shared(played, compare, owner):
    three = {"kinds": ("human",) * 3}
    first, second = played(*lengths([10, 12, 14], [11, 13]), *lengths([30], [29, 31, 33], **three))
    turns = cell(compare(), "turns")
    assert (turns["difference"], turns["allowed_for"], 0 < turns["adjusted"] < 1) == (
        pytest.approx(6.9),
        ["players"],
        True,
    )
    pages, query = pages_for(owner), f"?first={first.pk}&second={second.pk}&players=3"
    pages.get(URL + query)
    run_due_jobs()
    share = html.unescape(re.search(r'href="([^"]*)">Share this', pages.get(URL + query).text)[1])
    pages.post(share, {"title": "For three"})
    pages.get(preview := SharedReport.objects.get().get_absolute_url() + "preview/")
    run_due_jobs()
    shown = pages.get(preview).text
    assert ("3 players" in shown, "v2 takes 31 turns, against 30 in v1." in shown) == (True, True)


def test_turning_the_aim_round_counts_as_naming_it_afterwards(played):
    first, second = played(*lengths(LONG, SHORT[:1]))
    set_aim(second, Aim("turns", "up"))
    played(*lengths([], SHORT))
    set_aim(second, Aim("turns", "up", 2))
    assert compare_versions(first, second).aim.games_before_naming == 1
    set_aim(second, Aim("turns", "down"))
    assert "named after 7 games" in present(compare_versions(first, second)).cautions[-1]


def test_questionnaire_scales_are_compared_by_session(study):
    form = publish(study)
    for key, version, (red, blue) in (("a", "v1", (5, 1)), ("b", "v2", (4, 4))):
        game = table(study, key, version)
        for seat, fun in (("Red", red), ("Blue", blue)):
            respond(form, game, seat, fun=fun, dull=6 - fun)
        finish(game, "Red")
    found = as_json(compare_versions(*study.games.get().versions.all()))
    [scale] = [one for one in found["measures"] if one["area"] == "Questionnaires"]
    assert (scale["people"]["first"], scale["people"]["difference"]) == (
        {"mean": 3, "n": 2, "clusters": 1},
        1,
    )
    assert scale["label"] == form.newest.form_definition.scales[0].name


def test_bots_come_from_the_paired_experiment(study, owner, monkeypatch):
    monkeypatch.setattr(estimating, "time_a_game", lambda plan, combinations: 0.001)
    first, second = (make_version(study, "Duel", f"{hp} HP", "micro_combat", {"hp": hp}) for hp in (6, 12))
    client = api_for(owner)
    client.get(API)
    run_due_jobs()
    assert client.get(API).json()["outcome"] == "no_data"
    assert f"?versions={first.pk},{second.pk}" in pages_for(owner).get(URL).text
    experiment = finished(first, second, games=20)
    assert client.get(API).status_code == 202
    run_due_jobs()
    found = client.get(API).json()
    assert (found["bots"]["experiment"], found["bots"]["shared_clusters"]) == (experiment.pk, 20)
    assert (cell(found, "turns", "bots")["verdict"], cell(found, "turns")) == ("changed", None)
    assert (found["headline"].partition(":")[0], found["source"]) == (
        "In the bots’ experiment, “12 HP” is clearly longer",
        "simulated",
    )


def test_the_rules_differ_in_parameters_texts_set_up_and_decks(study):
    first = make_version(study, parameters={"hand": 5, "same": 1, "text": "a\nb\nc\nd", "costs": {"ship": 2}})
    second = make_version(
        study, name="v2", parameters={"hand": 4, "same": 1, "text": "a\nb\nc\n-- e", "costs": {"ship": 3}}
    )
    for version, spies, cards in ((first, 1, {"Gem": 4, "Trap": 1}), (second, 2, {"gem": 4, "Map": 2})):
        setups.save_setup(version, Description(roles=[{"name": "Spy", "side": "evil", "count": spies}]))
        faces = [{"value": value, "count": count} for value, count in cards.items()]
        games.save_source(DrawSource(study=study, version=version, name="Loot", faces=faces))
    set_aim(second, Aim("turns"))
    found = as_json(rule_changes(first, second))
    assert [tuple(one.values()) for one in found["values"]] == [
        ("Parameters", "costs ship", "2", "3"),
        ("Parameters", "hand", "5", "4"),
        ("Roles", "Spy", "1 dealt, side evil", "2 dealt, side evil"),
        ("Loot", "copies of Map", "0", "2"),
        ("Loot", "copies of Trap", "1", "0"),
    ]
    assert [tuple(line.values()) for line in found["texts"][0]["lines"]] == [
        ("kept", "c"),
        ("removed", "d"),
        ("added", "-- e"),
    ]


def test_the_page_is_computed_once_by_a_job_and_again_after_a_change(
    played, owner, compare, django_assert_max_num_queries
):
    _, second = played(*lengths(LONG, SHORT))
    pages, jobs = pages_for(owner), Job.objects.filter(kind="comparison")
    assert (pages.get(f"{URL}measures.csv").status_code, "<progress" in pages.get(URL).text) == (404, True)
    run_due_jobs()
    with django_assert_max_num_queries(20):
        assert "v2 is clearly shorter" in pages.get(URL).text
    assert (jobs.count(), api_for(owner).get(API).json()) == (1, compare())
    second.note = "<b>Fewer ships</b>"
    games.save_version(second)
    pages.get(URL)
    run_due_jobs()
    assert "&lt;b&gt;Fewer ships" in pages.get(URL).text
    played(*lengths([], [13]))
    assert "The data has changed" in pages.get(URL).text


def test_an_interval_is_drawn_to_scale_with_0_in_the_middle(played, owner, compare):
    played(*lengths(LONG, SHORT))
    pages_for(owner).get(URL)
    run_due_jobs()
    turns = cell(compare(), "turns")
    high, dot = (50 - 47 * value / turns["ci"][0] for value in (turns["ci"][1], turns["difference"]))
    drawing = f'<line x1="3.0%" x2="{high:.1f}%" y1="7" y2="7"/><circle cx="{dot:.1f}%"'
    assert drawing in pages_for(owner).get(URL).text


def test_the_downloads_give_the_same_means(played, owner):
    played(*lengths(LONG, SHORT))
    pages = pages_for(owner)
    pages.get(URL)
    run_due_jobs()
    measures, every = (
        [
            row
            for row in csv.DictReader(pages.get(URL + name).content.decode("utf-8-sig").splitlines())
            if row["measure"] == "turns"
        ]
        for name in ("measures.csv", "games.csv")
    )
    assert (float(measures[0]["first_mean"]), [float(row["total"]) for row in every]) == (20.5, LONG + SHORT)


def test_a_designer_names_the_aim_and_an_observer_cannot(study, played):
    _, second = played(*lengths(LONG, SHORT))
    designer, aim = pages_for(add_member(study, "designer")), {"measure": "turns", "direction": "down"}
    assert pages_for(add_member(study, "observer")).post(URL, aim).status_code == 403
    designer.get(URL)
    run_due_jobs()
    assert "Enter a number above 0" in designer.post(URL, aim | {"size": "lots"}).text
    assert designer.post(URL, aim | {"size": " -2,5 "}).status_code == 302
    second.refresh_from_db()
    assert aim_of(second) == Aim("turns", "down", 2.5)
    designer.post(URL, {"measure": ""})
    second.refresh_from_db()
    assert second.fields == {}


def test_only_two_versions_of_one_game_of_this_study_are_compared(study, owner, compare):
    assert compare() == "No game of this study has two rule versions yet."
    assert "It takes two rule versions" in pages_for(owner).get(URL).text
    first, _, other, _ = (
        make_version(study, game, name) for game in ("Spies", "Docks") for name in ("v1", "v2")
    )
    elsewhere = create_study(make_user("stranger"), "Elsewhere")
    foreign = [make_version(elsewhere, name=name) for name in ("Secret 1", "Secret 2")][1]
    for second, cause in (
        (first, "same version twice"),
        (other, "different games"),
        (foreign, "Choose a version"),
    ):
        query = {"first": first.pk, "second": second.pk}
        answer, page = api_for(owner).get(API, query), pages_for(owner).get(URL, query).text
        assert (answer.status_code, cause in answer.text, cause in page, "Secret" in page) == (
            400,
            True,
            True,
            False,
        )
    assert compare("v1", "v2") == "Several games have a rule version called “v1”. Add --game."
    assert compare("--game", "spies")["first"]["id"] == first.pk


def test_the_examples_versions_get_their_aims_once(study):
    versions = [make_version(study, name=f"v{toll}", parameters={"toll": toll}) for toll in (0, 1, 2)]
    set_aim(versions[2], Aim("turns"))
    name_aims(study, silent)
    aims = [aim_of(version) for version in games.study_versions(study)]
    assert aims == [None, Aim("lead_changes", "up"), Aim("turns")]


def test_a_filter_that_leaves_no_game_is_named_as_the_cause(played, compare):
    played(*lengths([9], [8]))
    assert said(compare("--players", 7, "--unit", "Game")).endswith("of v1 or v2 with 7 players yet.")
