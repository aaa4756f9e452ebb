"""Strategies that damage real files and requests a little, so that they get past the first check."""

import copy
import os
from random import Random

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

LONG = int(os.environ.get("BACKTALK_FUZZ", "1"))
"""How many times the usual number of examples are tried."""

# fmt: off
TEXTS = (
    "", " ", "0", "1", "-1", "2", "0.5", "1,234", "1e999", "-1e308", "nan", "inf", "²", "٣", "70%", "yes", "NA",
    "2147483648", "9223372036854775808", "9" * 400, "9" * 5000, "x" * 201, "ß" * 200, "İ" * 200, "x" * 20_001,
    "\0", "a\0b", "\ud800", "\ufeff", "\u202e", "😀", '"', "'", "=1+1", "a\nb", "\r", ",", ";", "\t", "%s", "../x",
    "{}", "[]", "[1]", "null", '{"a": NaN}', '{"a": 1e999}', '{"a": "\\u0000"}', '"\\ud800"', "[" * 2000,
    "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00", "2026-02-30", "03/04/2025", "24:61", "99999999",
    "withdrawn", "erased", "result", "retraction", "seat_change", "running", "everyone", "sneak", "sketch",
)
VALUES = (None, True, False, 0, 1, -1, 0.5, 2**31, 2**63, 10**400, 1e308, [], {}, [[]], [None], {"": None}, [{}])
# fmt: on


def examples(count):
    """Nothing is shrunk: an example has few changes already, and each try costs a whole import."""
    return settings(
        max_examples=count * LONG, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )


def with_chance(count):
    """Gives a test one random generator after another, from a fixed range of seeds.

    Hypothesis's own choices would favour the first row and column, and depend on which modules are loaded.
    """
    return lambda test: examples(count)(given(st.sampled_from(range(count * LONG)).map(Random))(test))


def _places(value):
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def mutated_json(original, random):
    root = [copy.deepcopy(original)]
    for _ in range(random.choice((1, 1, 2))):
        places = list(_places(root))
        holder, key = random.choice(places)
        other, other_key = random.choice(places)
        match random.randrange(7):
            case 0 if holder is not root:
                del holder[key]
            case 1:
                holder[key] = copy.deepcopy(other[other_key])
            case 2 if isinstance(holder, dict):
                holder[random.choice(TEXTS)] = holder[key]
            case 2:
                holder.append(copy.deepcopy(holder[key]))
            case 3 | 4:
                holder[key] = copy.deepcopy(random.choice(VALUES))
            case _:
                holder[key] = random.choice(TEXTS)
    return root[0]


def mutated_rows(original, random):
    rows = [list(row) for row in original]
    for _ in range(random.choice((1, 1, 2))):
        if not (row := random.choice(rows or [[]])):
            continue
        column = random.randrange(len(row))
        match random.randrange(12):
            case 0:
                rows.remove(row)
            case 1:
                rows.append(list(row))
            case 2:
                del row[column:]
            case 3:
                rows = [one[:column] + one[column + 1 :] for one in rows]
            case 4:
                row[column] = random.choice(random.choice(rows) or [""])
            case 5:
                row[column] = random.choice([one[column] for one in rows if column < len(one)])
            case 6:
                text = random.choice(TEXTS)
                rows[1:] = [[*one[:column], text, *one[column + 1 :]] for one in rows[1:]]
            case _:
                row[column] = random.choice(TEXTS)
    return rows


def mutated_bytes(original, random):
    at = random.randrange(len(original) + 1)
    match random.randrange(4):
        case 0:
            return original[:at]
        case 1:
            return original[:at] + original[at + random.randrange(1, 40) :]
        case 2:
            return original[:at] + encoded(random.choice(TEXTS)) + original[at:]
    return original[:at] + random.randbytes(1) + original[at + 1 :]


def encoded(text):
    return text.encode(errors="surrogatepass")
