from dataclasses import replace

import pytest

from backtalk import log, sessions
from backtalk.db.rows import read_session
from backtalk.jobs.progress import silent
from backtalk.models import Event
from backtalk_analytics.results import summaries
from backtalk_analytics.results.analyses import ANALYSES
from backtalk_analytics.results.summaries import BESIDE_DASHBOARDS, in_a_request, summarised
from tests.makers import SEATS, entry, finish, make_version, suspicion

EVERY = [*BESIDE_DASHBOARDS, *(one for one in ANALYSES.values() if not one.engine)]


def play(version, authors):
    session = sessions.start_session(version, [replace(seat) for seat in SEATS])
    first, second = SEATS[0].name, SEATS[1].name
    for turn, author in enumerate(authors, 1):
        entries = [
            entry("move", turn=turn, seat=first),
            entry("moment", turn=turn, data={"code": "laugh"}),
            entry("Score", turn=turn, seat=SEATS[turn % 2].name, data={"score": 3 * turn}),
            entry("buy", turn=turn, seat=first, data={"card": "Mill"}),
            entry("draw", turn=turn, seat=second, data={"source": "Deck", "value": f"Card {turn}"}),
            entry("knowledge", turn=turn, seat=second, data={"fact": f"Fact {turn}"}),
            entry("reveal", turn=turn, seat=second),
            suspicion(first, second, "evil", turn=turn),
        ]
        log.append_all(session, entries, author=author)
    finish(session, first)
    return session


@pytest.mark.parametrize("authors", [("ann", "ann"), ("ann", "ben")])
@pytest.mark.parametrize("together", [False, True])
def test_reading_less_of_a_log_changes_no_summary(study, monkeypatch, authors, together):
    whole = read_session(play(make_version(study), authors))
    if together:
        monkeypatch.setattr(summaries, "MANY", 1)
        summarised(ANALYSES["survey"], study.sessions.all(), silent, with_others=True)
    progress = in_a_request if together else silent
    found = {one.kind: summarised(one, study.sessions.all(), progress)[0].summary for one in EVERY}
    assert found == {one.kind: one.summarise(whole) for one in EVERY}
    assert bool(found["agreement"].marks) == ("ben" in authors)


def test_moves_are_not_read_where_nobody_compares_observers(study):
    session = play(make_version(study), ["ann"])
    kinds = summaries._kinds_to_read(EVERY, [session.pk], engine=False)
    assert set(Event.objects.values_list("kind", flat=True)) - kinds == {"move", "result"}
