"""Detection accuracy: how often suspicions were right, beside how often guesses would be."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from statistics import fmean

from backtalk.records import SeatKind, SeatRecord, folded
from backtalk_analytics.statistics.detection_figures import (
    Accused,
    Calibration,
    Cell,
    ConfidenceRate,
    Detection,
    FalseAccusations,
    GroupRate,
    Rate,
    ShortlistRate,
    Shortlists,
    Split,
    Trend,
    TurnRate,
)
from backtalk_analytics.statistics.differences import Gap, clustered_difference
from backtalk_analytics.statistics.grouping import grouped
from backtalk_analytics.statistics.intervals import Mean, clustered_mean
from backtalk_analytics.statistics.notes import (
    Notes,
    Observers,
    ScoredNote,
    Sides,
    Standing,
    Table,
    observers_of,
    score_notes,
)
from backtalk_analytics.statistics.played import Played, Spellings, versions_in_order
from backtalk_analytics.statistics.survival import Curve, Wait, kaplan_meier

Said = Mapping[str, Mapping[tuple[str, str], str]]
"""Questionnaire answers: by the name of their split, what each (session, seat) said."""

SESSION_SPLITS = ("game", "version", "players", "source", "group", "ending")
SEAT_SPLITS = ("role", "side", "position", "participant", "won")
MOST_ACCUSED = 200
"""Of roles, of seats and of participants: the most accused are listed."""
CALIBRATION_BINS = 5
NOT_GIVEN = "not given"


def _rate(outcomes: Sequence[tuple[str, bool, float]]) -> Rate:
    """From (cluster, hit, chance)."""
    found = clustered_mean(((cluster, hit) for cluster, hit, _ in outcomes), is_share=True)
    chance = fmean(chance for _, _, chance in outcomes) if outcomes else None
    return Rate(sum(hit for _, hit, _ in outcomes), found.n, found.mean, chance, found.ci, found.clusters)


def accuracy(notes: Iterable[ScoredNote]) -> Rate:
    return _rate([(one.session.cluster, one.hit, one.chance) for one in notes])


def above_chance(notes: Sequence[ScoredNote]) -> Mean:
    rate = accuracy(notes)
    chance = rate.chance or 0
    gain = None if rate.accuracy is None else rate.accuracy - chance
    return Mean(rate.n, rate.clusters, gain, rate.ci and [end - chance for end in rate.ci])


def _gap(first: Sequence[ScoredNote], second: Sequence[ScoredNote]) -> Gap:
    """The second's accuracy less the first's, beyond what the difference in their chances gives."""
    before, after = ([(one.session.cluster, one.hit) for one in notes] for notes in (first, second))
    found = clustered_difference(before, after, is_share=True)
    by_chance = fmean(one.chance for one in second) - fmean(one.chance for one in first)
    return Gap(found.difference - by_chance, found.ci and [end - by_chance for end in found.ci])


def trend(by_turn: Mapping[int, list[ScoredNote]]) -> Trend | None:
    """Later notes against earlier ones, cut at the turn that comes nearest to halving them."""
    turns = sorted(by_turn)
    if len(turns) < 2:
        return None
    up_to = dict(zip(turns, accumulate(len(by_turn[turn]) for turn in turns), strict=True))
    cut = min(turns[:-1], key=lambda turn: abs(2 * up_to[turn] - up_to[turns[-1]]))
    early = [one for turn in turns if turn <= cut for one in by_turn[turn]]
    late = [one for turn in turns if turn > cut for one in by_turn[turn]]
    return Trend(cut, accuracy(early), accuracy(late), _gap(early, late))


def _scored(notes: Iterable[ScoredNote]) -> list[ScoredNote]:
    return [one for one in notes if one.standing is Standing.SCORED]


def last_notes(notes: Iterable[ScoredNote]) -> list[ScoredNote]:
    """Each observer's last word on each target while its truth was hidden. An abstention cancels a claim."""
    timely = (one for one in notes if not (one.note.late or one.note.exposed))
    return _scored({(one.session.key, one.note.observer, one.note.target): one for one in timely}.values())


def _shortlist_outcome(notes: list[ScoredNote]) -> tuple[str, bool, float]:
    if len(notes) == 1 and Table.in_play(notes[0].target, notes[0].note.turn):
        return notes[0].session.cluster, notes[0].hit, notes[0].chance
    first, targets = notes[0], {one.note.target: one for one in notes}.values()
    # A named seat that is out of play was a candidate for this observer after all.
    outside = [one for one in targets if not Table.in_play(one.target, one.note.turn)]
    n, true = first.candidates + len(outside), first.true_candidates + sum(one.hit for one in outside)
    none_right = math.prod(max(n - true - drawn, 0) / (n - drawn) for drawn in range(len(targets)))
    return first.session.cluster, any(one.hit for one in notes), 1 - none_right


def shortlists(scored: Sequence[ScoredNote]) -> Shortlists:
    lists = grouped(
        scored, lambda one: (one.session.key, one.note.observer, folded(one.note.claim), one.note.turn)
    )
    last_turn = {(one.session.key, one.note.observer): one.note.turn for one in scored}
    final = [notes for (session, seat, _, turn), notes in lists.items() if turn == last_turn[session, seat]]

    def figures(some: Sequence[list[ScoredNote]]) -> ShortlistRate:
        sizes = [len({one.note.target for one in notes}) for notes in some]
        rate = _rate([_shortlist_outcome(notes) for notes in some])
        return ShortlistRate(**vars(rate), mean_size=fmean(sizes) if sizes else None)

    return Shortlists(figures(list(lists.values())), figures(final))


def false_accusations(scored: Sequence[ScoredNote]) -> FalseAccusations:
    accusations = [one for one in scored if one.accusation]
    false = [one for one in accusations if one.wrong_side]
    rate = clustered_mean(((one.session.cluster, one.wrong_side) for one in accusations), is_share=True)
    sessions = {one.session.key: one.session.summary for one in scored}.values()

    def drawn_by(name: str, label: Callable[[SeatRecord], str]) -> list[Accused]:
        spell = Spellings()
        seated = Counter(spell(label(seat)) for session in sessions for seat in session.seats)
        drawn = Counter(spell(label(one.target)) for one in false)
        rows = [Accused(n, seated[who], n / seated[who], {name: who}) for who, n in drawn.items() if who]
        return sorted(rows, key=lambda row: (-row.per_seat, row.who))[:MOST_ACCUSED]

    roles, seats = drawn_by("role", lambda seat: seat.role), drawn_by("seat", lambda seat: seat.name)
    participants = drawn_by("participant", lambda seat: seat.participant)
    return FalseAccusations(len(false), rate.n, rate.mean, rate.ci, rate.clusters, roles, seats, participants)


def claim_by_truth(scored: Iterable[ScoredNote]) -> list[Cell]:
    counts = Counter((one.claimed, one.truth or NOT_GIVEN) for one in scored)
    return [Cell(claim, truth, n) for (claim, truth), n in sorted(counts.items())]


def calibration(scored: Iterable[ScoredNote]) -> Calibration:
    sure = [(one, one.note.confidence) for one in scored if one.note.confidence is not None]
    brier = clustered_mean(
        ((one.session.cluster, (said - one.hit) ** 2) for one, said in sure), is_share=True
    )
    by_chance = fmean((one.chance - one.hit) ** 2 for one, _ in sure) if sure else None
    bins = grouped(sure, lambda pair: min(int(round(pair[1] * CALIBRATION_BINS, 9)), CALIBRATION_BINS - 1))
    rates = [
        ConfidenceRate(**vars(accuracy(one for one, _ in some)), confidence=fmean(said for _, said in some))
        for _, some in sorted(bins.items())
    ]
    return Calibration(brier.n, brier.mean, brier.ci, brier.clusters, by_chance, rates)


def first_correct(notes: Sequence[ScoredNote], observers: Observers) -> Curve:
    """Every such observer counts, silent ones too, in each session in which notes could be scored by turn."""
    waits = []
    for some in grouped(notes, lambda one: one.session.key).values():
        session, timed = some[0].session, [one for one in _scored(some) if one.note.turn is not None]
        if not timed:
            continue
        end = max(session.turns or 0, *(one.note.turn or 0 for one in some))
        first_hit = {one.note.observer: one.note.turn or 0 for one in reversed(timed) if one.hit}
        for seat in session.summary.seats:
            if observers_of(seat) is observers and seat.kind != SeatKind.NPC:
                last = end if seat.last_turn is None else min(end, seat.last_turn)
                waits.append(Wait(session.cluster, first_hit.get(seat.name, last), seat.name in first_hit))
    return kaplan_meier(waits)


def split_value(one: ScoredNote, split: str, answers: Said) -> str:
    """`split` is such as "seat.role", "session.version", "seat.custom:took notes" or "answer.debrief.cues"."""
    if split in answers:
        return answers[split].get((one.session.key, one.observer.name), NOT_GIVEN)
    level, _, name = split.partition(".")
    owner = one.observer if level == "seat" else one.session
    value = (
        owner.fields.get(name.removeprefix("custom:")) if name.startswith("custom:") else getattr(owner, name)
    )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return NOT_GIVEN if value in (None, "") else str(value)


def possible_splits(sessions: Sequence[Played[Notes]]) -> list[str]:
    of_seats = {name for session in sessions for seat in session.summary.seats for name in seat.fields}
    of_sessions = {name for session in sessions for name in session.fields}
    return [
        *(f"session.{name}" for name in SESSION_SPLITS),
        *(f"session.custom:{name}" for name in sorted(of_sessions)),
        *(f"seat.{name}" for name in SEAT_SPLITS),
        *(f"seat.custom:{name}" for name in sorted(of_seats)),
    ]


def split_accuracy(scored: Sequence[ScoredNote], split: str, answers: Said) -> Split:
    spell = Spellings()
    groups = grouped(scored, lambda one: spell(split_value(one, split, answers)))
    in_order = sorted(
        groups, key=lambda value: (value == NOT_GIVEN, value.zfill(12) if value.isdigit() else value)
    )
    if split == "session.version":
        oldest_first = versions_in_order(one.session for one in scored)
        in_order = list(dict.fromkeys(spell(name or NOT_GIVEN) for name in oldest_first))
    # With more groups, the widest of their gaps would be picked by looking, so none is tested.
    gap = _gap(*(groups[value] for value in in_order)) if len(groups) == 2 else None
    return Split(split, [GroupRate(**vars(accuracy(groups[value])), value=value) for value in in_order], gap)


def detection(
    sessions: Sequence[Played[Notes]],
    sides: Mapping[str, Sides],
    by_role: bool = False,
    observers: Observers | None = None,
    split: str = "",
    answers: Said | None = None,
) -> Detection:
    """`observers` is by default the first kind that has scored notes."""
    notes = score_notes(sessions, sides, by_role)
    standings = Counter(one.standing for one in notes)
    notes_of = grouped(notes, lambda one: observers_of(one.observer))
    observers = observers or next(
        (kind for kind in Observers if _scored(notes_of[kind])), Observers.UNINFORMED
    )
    scored = _scored(notes_of[observers])
    by_turn = grouped((one for one in scored if one.note.turn is not None), lambda one: one.note.turn or 0)
    answers = answers or {}
    splits = [*possible_splits(sessions), *sorted(answers)]
    split = split or (
        "session.version" if len({session.version for session in sessions}) > 1 else "seat.position"
    )
    return Detection(
        sessions=len(sessions),
        sessions_with_notes=len({one.session.key for one in notes}),
        notes=len(notes),
        self_notes=standings[Standing.SELF_NOTE],
        abstentions=standings[Standing.ABSTENTION],
        late_notes=standings[Standing.LATE],
        notes_without_truth=standings[Standing.NO_TRUTH],
        side_claims=standings[Standing.SIDE_CLAIM],
        unknown_claims=sorted({one.claimed for one in notes if not one.known_claim}),
        by="role" if by_role else "side",
        rates={kind.value: accuracy(_scored(notes_of[kind])) for kind in Observers},
        observers=observers,
        above_chance=above_chance(scored),
        exposed=accuracy(one for one in notes_of[observers] if one.standing is Standing.EXPOSED),
        by_turn=[TurnRate(**vars(accuracy(by_turn[turn])), turn=turn) for turn in sorted(by_turn)],
        trend=trend(by_turn),
        last_notes=accuracy(last_notes(notes_of[observers])),
        shortlists=shortlists(scored),
        false_accusations=false_accusations(scored),
        matrix=claim_by_truth(scored),
        calibration=calibration(scored),
        first_correct=first_correct(notes, observers),
        split=split_accuracy(scored if split in splits else [], split, answers),
        splits=splits,
    )
