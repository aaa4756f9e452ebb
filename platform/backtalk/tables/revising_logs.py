"""Laying a file's log rows over a stored log. Entries keep their keys, by which photos and evidence name them."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from backtalk.payloads import named_seats, observation_of
from backtalk.records import CUSTOM_PREFIX, EventRecord, Kind, folded
from backtalk.spelling.plurals import counted
from backtalk.tables.dataset import Spoken
from backtalk.tables.exporting import log_tables
from backtalk.tables.schema import EVENT_ATTRIBUTES, OBSERVATION_TABLES

_ATTRIBUTES = EVENT_ATTRIBUTES | {"visible_to": "visible_to"}
_SUBJECTS: dict[str, str] = {Kind.SUSPICION: "target", Kind.KNOWLEDGE: "fact", Kind.DRAW: "source"}
_CALLED = {"events": "event", "suspicions": "suspicion", "knowledge": "knowledge row", "draws": "draw"}


def seats_named_by(event: EventRecord) -> Iterator[str]:
    yield event.seat
    if isinstance(event.visible_to, tuple):
        yield from event.visible_to
    if observation_of(event):
        yield from (event.data.get(name) or "" for name in named_seats(event.kind))


def _respelled(event: EventRecord, spellings: Mapping[str, str]) -> EventRecord:
    def spelled(name: str) -> str:
        return name and spellings.get(folded(name), name)

    event = replace(event, seat=spelled(event.seat))
    if isinstance(event.visible_to, tuple):
        event.visible_to = tuple(map(spelled, event.visible_to))
    if observation_of(event):
        event.data = event.data | {name: spelled(event.data.get(name)) for name in named_seats(event.kind)}
    return event


def _is_own(event: EventRecord) -> bool:
    """Logged in the app, which stamps what it receives."""
    return event.received_at is not None


def _subject(event: EventRecord) -> object:
    about = event.data.get(_SUBJECTS[event.kind]) if observation_of(event) else None
    return event.kind, event.turn, event.seat, about


def _series(event: EventRecord) -> str:
    """Order matters within a series, such as the draws. Separate tables say nothing of the order between them."""
    return event.kind if event.kind in _SUBJECTS else ""


class LogRevision:
    """Entries go by their numbers: `old` in the stored log, `new` in the file's."""

    def __init__(
        self,
        stored: list[EventRecord],
        given: list[EventRecord],
        spoken: Spoken,
        spellings: Mapping[str, str],
        adding: bool,
    ) -> None:
        self.spoken, self.adding = spoken, adding
        self.old = {event.number: event for event in stored}
        self.new = {event.number: _respelled(event, spellings) for event in given}
        self.tables = {
            event.number: table if table in spoken else "events" for table, event in log_tables(given)
        }
        self.pairs: dict[int, int] = {}
        """The old number by the new."""
        self.added, self.altered, self.gone = Counter[str](), Counter[str](), Counter[str]()
        self.conflicts: list[str] = []
        self._pair_up()
        paired = set(self.pairs.values())
        self.own = [event for event in stored if _is_own(event) and event.number not in paired]
        self.events = self._numbered(self._in_order(self._revised(), self._kept(stored, paired)))
        order = [event.key for event in self.events]
        stayed = set(order) & {event.key for event in stored}
        self.reordered = [key for key in order if key in stayed] != [e.key for e in stored if e.key in stayed]
        self.alters = bool(self.altered or self.gone or self.reordered)

    def changes(self) -> Iterator[str]:
        for counts, verb in ((self.gone, "removed"), (self.altered, "changed"), (self.added, "added")):
            for table, number in counts.items():
                yield f"{counted(number, _CALLED[table])} {verb}"
        if self.reordered:
            yield "the log is put in the file's order"

    def _has_own_key(self, number: int) -> bool:
        columns = self.spoken.get(self.tables[number], ())
        return "key" in columns or "event_key" in columns

    def _overlaid(self, old: EventRecord, new: EventRecord, table: str) -> EventRecord:
        if Kind.ERASED in (old.kind, new.kind):  # An export also shows as erased what is only withheld.
            return old
        columns, shape = self.spoken.get(table, ()), OBSERVATION_TABLES.get(table)
        values = {name: getattr(new, name) for column, name in _ATTRIBUTES.items() if column in columns}
        if (shape.seat_column if shape else "seat") in columns:
            values["seat"] = new.seat
        if shape and old.kind == new.kind and isinstance(old.data, dict):
            values["data"] = old.data | {
                name: new.data[name] for name in shape.data_columns if name in columns
            }
        elif shape or "data" in columns:
            values["data"] = new.data
        unspoken = {name: text for name, text in old.fields.items() if CUSTOM_PREFIX + name not in columns}
        return replace(old, kind=new.kind, fields=unspoken | new.fields, **values)

    def _pair_up(self) -> None:
        """By key; then those that say the same; then those about the same thing, which the file has mended."""
        self._pair([n for n in self.new if self._has_own_key(n)], lambda event: event.key)
        for table in dict.fromkeys(self.tables.values()):

            def content(event: EventRecord, table: str = table) -> str:
                said = self._overlaid(EventRecord(""), event, table) if event.kind != Kind.ERASED else None
                shape, columns = OBSERVATION_TABLES.get(table), self.spoken.get(table, ())
                if said is None or (shape and not observation_of(event)):
                    return repr(_subject(event))
                data: Any = said.data
                if shape:
                    data = {name: data.get(name) or "" for name in shape.data_columns if name in columns}
                custom = sorted(one for one in said.fields.items() if CUSTOM_PREFIX + one[0] in columns)
                rest = replace(said, data=None, fields={})
                return json.dumps([repr(rest), data, custom], sort_keys=True)

            self._pair([n for n in self.new if self.tables[n] == table], content)
        if not self.adding:
            self._pair(list(self.new), lambda event: None if _is_own(event) else _subject(event))

    def _pair(self, numbers: list[int], likeness: Callable[[EventRecord], object]) -> None:
        if not (numbers := [number for number in numbers if number not in self.pairs]):
            return
        taken, free = set(self.pairs.values()), defaultdict[object, deque[int]](deque)
        for number, event in self.old.items():
            if number not in taken and (like := likeness(event)) is not None:
                free[like].append(number)
        for number in numbers:
            if same := free.get(likeness(self.new[number])):
                self.pairs[number] = same.popleft()

    def _revised(self) -> dict[int, EventRecord]:
        """The file's entries as they will be. Those that are new to the log are numbered after the old ones."""
        ids = {number: self.pairs.get(number, len(self.old) + number) for number in self.new}
        taken = {event.key for event in self.old.values()}
        wanted = taken | {event.key for event in self.new.values()}
        spare = (key for n in count(len(self.old) + 1) if (key := f"imported-{n}") not in wanted)
        corrected = {event.corrects for event in self.own}
        revised = {}
        for number, new in self.new.items():
            table = self.tables[number]
            if number in self.pairs:
                old = self.old[self.pairs[number]]
                if (event := self._overlaid(old, new, table)) != old:
                    self.altered[table] += 1
                    if _is_own(old):
                        self.conflicts.append(f"entry {old.number} was logged here; the file's version wins")
                    elif old.number in corrected:
                        self.conflicts.append(
                            f"the file changes entry {old.number}; its correction here stands"
                        )
            else:
                event = replace(new, number=ids[number], key=next(spare) if new.key in taken else new.key)
                self.added[table] += 1
            revised[number] = replace(event, corrects=ids[new.corrects]) if new.corrects else event
        return revised

    def _kept(self, stored: list[EventRecord], paired: set[int]) -> set[int]:
        """Of the entries that the file lacks."""
        kept, corrected = set(), set()
        for table, event in reversed(list(log_tables(stored))):
            if event.number not in paired:
                lacking = table in self.spoken and not self.adding and event.kind != Kind.ERASED
                if lacking and not _is_own(event) and event.number not in corrected:
                    self.gone[table] += 1
                    continue
                kept.add(event.number)
            corrected.add(event.corrects)
        return kept

    def _in_order(self, revised: dict[int, EventRecord], kept: set[int]) -> Iterator[EventRecord]:
        if self.adding:
            by_number = self.old | {event.number: event for event in revised.values()}
            yield from by_number.values()
            return
        queues, slots = defaultdict[str, deque[int]](deque), {}
        for number, event in revised.items():
            queues[_series(event)].append(number)
            slots[event.number] = _series(event)
        for number, event in self.old.items():
            if number in kept:
                yield event
            while number in slots:
                yield revised.pop(following := queues[slots[number]].popleft())
                if following in self.pairs:
                    break
        yield from revised.values()

    @staticmethod
    def _numbered(events: Iterator[EventRecord]) -> list[EventRecord]:
        """A correction comes after its entry. A second one of the same entry corrects the first."""
        log: list[EventRecord] = []
        numbers: dict[int, int] = {}
        corrections: dict[int, int] = {}
        early = defaultdict[int, list[EventRecord]](list)
        waiting = deque(events)
        while waiting or early:
            if not waiting:  # The file and the log disagree on which of two entries corrects the other.
                waiting.extend(replace(one, corrects=None) for one in early.popitem()[1])
            event = waiting.popleft()
            if event.corrects and event.corrects not in numbers:
                early[event.corrects].append(event)
                continue
            numbers[event.number] = number = len(log) + 1
            target = numbers[event.corrects] if event.corrects else None
            if target:
                while target in corrections:
                    target = corrections[target]
                corrections[target] = number
            log.append(replace(event, number=number, corrects=target))
            waiting.extendleft(reversed(early.pop(event.number, [])))
        return log
