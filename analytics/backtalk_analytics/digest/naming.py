"""Taking participants' names out of texts that others may read."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from django.db.models import QuerySet

from backtalk.erasure import mentions_of
from backtalk.models import Study
from backtalk.records import WITHDRAWN

SOMEONE = "[a player]"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def name_remover(study: Study, texts: Iterable[str]) -> Callable[[str], str]:
    """For these texts: replaces each pseudonym, name, part of a name and contact that the study holds."""
    names = list(study.tombstones.values_list("pseudonym", flat=True))
    for pseudonym, name, contact in study.participants.values_list(
        "pseudonym", "identity__name", "identity__contact"
    ):
        names += [pseudonym, name or "", contact or "", *(name or "").split()]
    # A pattern of every name in a large study would be slow, so only those that can occur go into it.
    used = _words(" ".join(texts))
    return partial(mentions_of(name for name in names if _words(name) <= used).sub, SOMEONE)


def strike_withdrawn(mentions: re.Pattern[str], rows: QuerySet[Any], *fields: str) -> None:
    """In these fields of each row. A text is cut if the mark makes it too long."""
    for pk, *texts in list(rows.values_list("pk", *fields)):
        for field, text in zip(fields, texts, strict=True):
            if mentions.search(text):
                longest = rows.model._meta.get_field(field).max_length
                rows.filter(pk=pk).update(**{field: mentions.sub(WITHDRAWN, text)[:longest]})
