"""Sorting a source's faces into kinds: each card alone, or by a custom field such as its type."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from backtalk_analytics.statistics.draws.chance import Table
from backtalk_analytics.statistics.draws.deals import Declared, number_in
from backtalk_analytics.statistics.played import Spellings

BY_CARD = "card"
MOST_KINDS = 120
TYPE_FIELDS = ("type", "card type", "kind", "category", "suit")
WORTH_FIELDS = ("worth", "points")
NO_TYPE = "(none)"


@dataclass(frozen=True)
class Kinds:
    by: str
    names: list[str]
    of_face: Table
    """Each face's place in `names`. The rarest beyond MOST_KINDS share the place after the last."""
    left_out: int

    @property
    def size(self) -> int:
        return len(self.names) + bool(self.left_out)


def _labels(declared: Declared, faces: Sequence[str], by: str) -> list[str]:
    if by == BY_CARD:
        return list(faces)
    spelled = Spellings()
    return [spelled(declared.fields[by].get(face) or NO_TYPE) for face in faces]


def type_fields(declared: Declared, faces: Sequence[str]) -> list[str]:
    """The fields that tell some faces from others, the likeliest to be a card's type first."""
    sizes = {name: len(set(_labels(declared, faces, name))) for name in declared.fields.keys() - {BY_CARD}}
    usable = [name for name, size in sizes.items() if size > 1]
    return sorted(usable, key=lambda name: (name not in TYPE_FIELDS, sizes[name], name))


def kinds_of(declared: Declared, faces: Sequence[str], drawn: Sequence[int], by: str) -> Kinds:
    labels = _labels(declared, faces, by)
    # Choosing by what was drawn would bias the tests, so a declared deck's own counts choose.
    weights: Counter[str] = Counter()
    for label, count in zip(
        labels, declared.mechanic.counts.values() if declared.mechanic else drawn, strict=True
    ):
        weights[label] += count
    kept = dict(weights.most_common(MOST_KINDS))
    places = {name: place for place, name in enumerate(name for name in weights if name in kept)}
    of_face = np.array([places.get(label, len(places)) for label in labels], np.uint8)
    return Kinds(by, list(places), of_face, len(weights) - len(places))


def worths(declared: Declared, faces: Sequence[str]) -> tuple[str, Table] | None:
    """What each face counts for, and the name of that: a field such as points, or else the face as a number."""
    for by in (*(name for name in WORTH_FIELDS if name in declared.fields), BY_CARD):
        numbers = [0.0 if label == NO_TYPE else number_in(label) for label in _labels(declared, faces, by)]
        # Squares of larger numbers would overflow.
        if all(number is not None and abs(number) < 1e100 for number in numbers):
            return "value" if by == BY_CARD else by, np.array(numbers)
    return None
