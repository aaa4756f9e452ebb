"""The dashboard of versions, and its rows."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse

from backtalk.models import Study
from backtalk_analytics.comparison.evidence import MEASURED, Game, observe
from backtalk_analytics.comparison.history.computing import counted_games, history, selected_versions
from backtalk_analytics.comparison.history.figures import History
from backtalk_analytics.comparison.history.panels import present
from backtalk_analytics.dashboards.company import COMPANY
from backtalk_analytics.presentation.links import compare_url
from backtalk_analytics.results.analyses import Analysis, Choices, Option


def observations(study: Study, sessions: Sequence[Game], chosen: Choices) -> Iterator[Sequence[Any]]:
    yield "version", "session", "players", "group", "measure", "total", "n"
    if games := counted_games(sessions, chosen)[0]:
        versions = selected_versions(study, games, chosen)
        for version, side in zip(versions, observe(games, versions, chosen)[0], strict=True):
            for one in side:
                for key, (total, n) in one.tallies.items():
                    yield version.name, one.key, one.players or None, one.group, key, float(total), n


def links(study: Study, found: History | None, chosen: Choices) -> list[tuple[str, str]]:
    if not (found and found.versions):
        return []
    page = reverse("targets", args=[study.slug, found.game_id])
    label = "Change the targets" if found.targets else "Set a target"
    offered = [(label, f"{page}?{urlencode(chosen)}")]
    if len(played := [row for row in found.versions if row.sessions]) > 1:
        first, second = played[-2:]
        offered.append(
            (f"Compare {first.version} with {second.version}", compare_url(study, first.id, second.id))
        )
    return offered


ANALYSIS = Analysis(
    **vars(MEASURED),
    title="Versions",
    question="How has the game changed?",
    order=20,
    compute=history,
    present=present,
    observations=observations,
    links=links,
    needs="play a rule version",
    options=(
        Option(
            "measure",
            "Also chart",
            choices_in=lambda found: {key: one.label for key, one in found.measures.items()},
        ),
        COMPANY,
    ),
)
