import pytest

from backtalk_games.sketches.search.query import Condition, Goal


@pytest.mark.parametrize(
    ("rule", "term", "said"),
    [
        ("end", "ui_outcome(win(_))", "the game ends in a win"),
        ("never", "ui_outcome(lose)", "the game does not end in a loss"),
        ("not_end", "ui_outcome(_)", "the game does not end in an outcome"),
        (
            "end",
            'ui_outcome(lose(("The",wolf,"ate, well.")))',
            "the game ends in the loss “The wolf ate, well.”",
        ),
        ("sometime", "ui_outcome(out_of_time)", "the game ends in the outcome “out of time”"),
        ("end", "ui_score(-3)", "a score of -3 holds at the end"),
        ("never", "at(_,far_bank)", "“at … far bank” never holds"),
        ("always", "(_,_)", "“… …” holds throughout"),
        ("require", "mine(rock(a,1))", "“mine rock a 1” happens at least once"),
        ("forbid", "move_up(_)", "“move up” never happens"),
    ],
)
def test_a_condition_is_said_in_plain_words(rule, term, said):
    assert str(Condition(rule=rule, term=term)) == said


def test_a_goal_is_said_in_plain_words():
    assert str(Goal(term="banked(_)")) == "find the highest possible number of “banked” at the end"
    assert (
        str(Goal(term="ui_score(_)", measure="amount", maximize=False))
        == "find the lowest possible score at the end"
    )
