"""A counterbalanced order for several groups, as rows and words."""

from collections.abc import Iterator, Sequence

from backtalk.models import RuleVersion
from backtalk.refusal import Refusal
from backtalk_analytics.next_tables.plans import MOST_VERSIONS
from backtalk_analytics.presentation.wording import counted
from backtalk_analytics.statistics.next_tables.counterbalance import Schedule, counterbalance

MOST_SITTINGS = 2_000


def make_schedule(
    versions: Sequence[RuleVersion], roles: Sequence[str], *, groups: int, people: int, games: int, seed: int
) -> Schedule:
    """The order in which versions and roles are given makes no difference."""
    if len({one.game_id for one in versions}) != 1 or len(versions) > MOST_VERSIONS:
        raise Refusal(f"Choose from 1 to {MOST_VERSIONS} rule versions of one game.")
    if groups * games * len(versions) > MOST_SITTINGS:
        raise Refusal(f"A schedule can have up to {MOST_SITTINGS:,} games in all.", "too_large")
    names = sorted({one.name for one in versions})
    return counterbalance(names, sorted(set(roles)), groups=groups, people=people, games=games, seed=seed)


def balance_in_words(schedule: Schedule) -> str:
    if schedule.balanced_by == 1:
        return "With one version, only the roles take turns."
    if schedule.balanced:
        return "Each version is played first as often as last, and follows every other one equally often."
    more = -len(schedule.groups) % schedule.balanced_by
    return (
        f"The order is not fully balanced: that takes a multiple of {schedule.balanced_by} groups, "
        f"so {counted(more, 'more group')}."
    )


def schedule_rows(schedule: Schedule) -> Iterator[list[str | int]]:
    people = len(schedule.groups[0].games[0].roles)
    yield ["Group", "Game", "Version", *(f"Person {at + 1}" for at in range(people))]
    for group in schedule.groups:
        for one in group.games:
            yield [group.group, one.game, one.version, *one.roles]
