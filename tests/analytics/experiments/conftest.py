import pytest

from backtalk_analytics.experiments import chunks, estimating
from tests.makers import make_version


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """A game is reckoned to take 0.3 s, which makes chunks of five, and nothing is ever overdue."""
    monkeypatch.setattr(estimating, "time_a_game", lambda plan, combinations: 0.3)
    monkeypatch.setattr(chunks, "perf_counter", lambda: 0.0)


@pytest.fixture
def combat(study):
    """A rule version of Micro Combat."""
    return make_version(study, "Duel", "short", "micro_combat", {"hp": 8})
