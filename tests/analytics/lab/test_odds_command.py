import json

import pytest
from django.core.management import call_command

SIX = ("--faces", "1,2,3,4,5,6")


def odds(capsys, *arguments):
    """Without the `db` fixture, so any use of the database would fail."""
    call_command("odds", *arguments)
    return capsys.readouterr().out


def test_json_has_the_agreed_keys(capsys):
    found = json.loads(odds(capsys, *SIX, "--held-out", "0", "--hp", "3-21", "--json"))
    assert found["runs"] == pytest.approx({str(n): 6 ** (1 - n) for n in range(2, 8)})
    assert list(found["saliency"]) == ["6", "12", "24", "384"]
    assert [row["hp"] for row in found["combat"]] == list(range(3, 22))
    assert [round(found["combat"][-1][name], 6) for name in ("fairness", "disparity")] == [0.616066, 1.969196]
    assert set(found["method"].values()) == {"exact"}


def test_no_held_out_is_a_deck(capsys):
    assert "   21  1.0000  1.0000" in odds(capsys, *SIX, "--hp", "21").splitlines()


def test_a_large_deck_says_what_was_simulated(capsys):
    text = odds(capsys, "--faces", "1-15", "--hp", "5", "--seed", "3")
    assert "disparity. Too large to be exact, so simulated (seed 3, 95% intervals)" in text
    assert "Saliency by window. Exact." in text


def test_named_cards_have_odds_but_no_fight(capsys):
    arguments = ("--faces", "Virus x2, other x2", "--stacked", "virus", "--piles", "2", "--wanted", "VIRUS")
    found = json.loads(odds(capsys, *arguments, "--json"))
    assert (found["combat"], found["hand"]["at_least"]) == ([], [1, 1, 0.5, 0])
    assert "not 'Virus'" in found["no_combat"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--faces", ""), "at least one face"),
        ((*SIX, "--held-out", "6"), "leaves nothing to draw"),
        ((*SIX, "--copies", "0"), "at least 1 copy"),
        (("--faces", "0,0"), "nobody could ever win"),
        (("--faces", "hit,miss", "--hp", "5"), "not 'hit'"),
        ((*SIX, "--hp", "9-3"), "rising range"),
        ((*SIX, "--hp", "1-5000"), "from 1 to 1,000"),
        ((*SIX, "--wanted", "7"), "the face “7”"),
    ],
)
def test_a_refusal_names_its_cause(command, arguments, cause):
    code, out, error = command("odds", *arguments, "--json")
    assert (code, out, error.count("\n")) == (1, "", 1)
    assert cause in error
