"""The game that a member is working on. It is chosen once, and the study's pages follow it."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from backtalk.models import Game, Membership, RuleVersion, Study
from backtalk.records import Source

PLAY_LOG_GAMES = 12
"""A study with more games is a log of what a club played, and opens on all of them."""
OFFERED = 30
"""The most games, or games' versions, in a list to choose from. The page of games leads to the others."""
ALL = 0


def newest_games(study: Study) -> list[Game]:
    return list(study.games.order_by("-pk").only("study", "name", "engine")[:OFFERED])


def usual_game(study: Study, games: list[Game]) -> Game | None:
    """The one that people played last. If only simulations were run, the first."""
    if not 1 < len(games) <= PLAY_LOG_GAMES:
        return None
    real = study.sessions.exclude(source=Source.SIMULATED).filter(pilot=False)
    latest = real.order_by(F("played_at").desc(nulls_last=True), "-pk")
    version = latest.values_list("version", flat=True).first()
    played = RuleVersion.objects.filter(pk=version or 0).values_list("game", flat=True).first()
    return next((game for game in games if game.pk == played), games[-1])


def picked_game(member: Membership) -> Game | None:
    """Only what the member chose themselves."""
    return member.study.games.filter(pk=member.chosen_game).first() if member.chosen_game else None


def current_game(member: Membership) -> Game | None:
    """None where nothing is to be left out: the study has one game, or all are shown.

    Many parts of a page ask, so it is kept on the membership, which lasts for one request.
    """
    known: dict[int | None, Game | None] = vars(member).setdefault("_current_game", {})
    if member.chosen_game not in known:
        every = member.chosen_game == ALL or len(games := newest_games(member.study)) < 2
        known[member.chosen_game] = None if every else picked_game(member) or usual_game(member.study, games)
    return known[member.chosen_game]


def of_current_game(member: Membership, path: str) -> Q:
    """A filter for rows that reach their game by `path`."""
    return Q(**{path: game.pk}) if (game := current_game(member)) else Q()


def choose_game(member: Membership, game: int) -> None:
    member.chosen_game = game
    Membership.objects.filter(pk=member.pk).update(chosen_game=game)


def follow(member: Membership, game: int) -> None:
    """For a game that the member has just added or played. Whoever looks at all games goes on doing so."""
    vars(member).pop("_current_game", None)
    if (current := current_game(member)) and current.pk != game:
        choose_game(member, game)


def _ids(typed: Iterable[object]) -> list[int]:
    return [int(text) for text in map(str, typed) if text.isascii() and text.isdecimal() and len(text) < 18]


def games_on_offer(study: Study, *chosen: object) -> QuerySet[Game]:
    """The newest, and those that a page was asked for by id, whatever was typed there."""
    return study.games.filter(pk__in=[*_ids(chosen), *(game.pk for game in newest_games(study))])


def versions_on_offer(study: Study, game: object, *chosen: object) -> QuerySet[RuleVersion]:
    """Those of `games_on_offer`, and of the games that the `chosen` versions belong to."""
    theirs = RuleVersion.objects.filter(pk__in=_ids(chosen)).values_list("game", flat=True)
    versions = RuleVersion.objects.filter(game__in=games_on_offer(study, game, *theirs))
    return versions.select_related("game").order_by("game__name", "rank", "pk")
