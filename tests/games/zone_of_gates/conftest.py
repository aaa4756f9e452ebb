import pytest

from tests.games.web.plays import start

SEED = 78
"""Gives both players the goal E5, with the key at E5 and the clue "petals" at A5."""
PATHS = "DR DR DR DR UDR " + "DR " * 20


@pytest.fixture
def new_race(study, clock):
    def begin(seats=("person", "person"), device="own", **rules):
        rules = {"path_sets": [PATHS], "countdown": 1} | rules
        return start(study, seats, device, SEED, "zone_of_gates", **rules)

    return begin
