"""A session's draws, as the statistics take them."""

import re
from collections import defaultdict
from collections.abc import Mapping

from backtalk.payloads import DrawData, observation_of
from backtalk.records import EventRecord, SessionRecord, folded, standing
from backtalk.spelling.flags import FLAGS
from backtalk_analytics.statistics.deduplicate import once_each
from backtalk_analytics.statistics.draws.deals import DrawLog, Drawn, SourceLog
from backtalk_analytics.statistics.shared_readings import shared

PARTIAL = "partial"
"""The custom field that marks a log as partial: of a session, of a draw or of a source's faces."""

Entry = tuple[EventRecord, Drawn]
"""The event that first logged a draw, and the draw as it now stands."""


def partial_mark(fields: Mapping[str, str]) -> str:
    return next((folded(text) for name, text in fields.items() if folded(name) == PARTIAL), "")


def marked_partial(fields: Mapping[str, str], source: str) -> bool:
    """The mark is yes for every source, or else a list of their names."""
    mark = partial_mark(fields)
    listed = re.search(rf"(^|[;,|]) ?{re.escape(folded(source))} ?($|[;,|])", mark)
    return bool(listed) or FLAGS.get(mark, False)


@shared
def read_draws(session: SessionRecord) -> DrawLog:
    first = {event.number: event for event in session.events}
    entries: dict[str, list[Entry]] = defaultdict(list)
    names: dict[str, str] = {}
    partial = set()
    for place, event in standing(session.events).items():
        if isinstance(data := observation_of(event), DrawData):
            name = names.setdefault(folded(data.source), data.source)
            drawn = Drawn(data.value, event.seat, event.turn, data.shuffle, place)
            entries[name].append((first.get(place, event), drawn))
            if event.fields and marked_partial(event.fields, name):
                partial.add(name)
    logs = []
    for name, logged in entries.items():
        kept = [
            drawn
            for _, drawn in once_each(logged, lambda one: (folded(one.value), folded(one.seat), one.turn))
        ]
        marked = name in partial or marked_partial(session.fields, name)
        logs.append(SourceLog(name, kept, marked, len(logged) - len(kept)))
    return DrawLog(logs, session.seats if logs else [])
