"""The dashboard of how knowledge spreads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from backtalk.models import Study
from backtalk.records import Kind
from backtalk.refusal import quoted
from backtalk_analytics.dashboards.company import COMPANY, chosen_company, company_cautions
from backtalk_analytics.dashboards.diffusion import panels as diffusion_panels
from backtalk_analytics.dashboards.diffusion.additions import ADDITIONS, DiffusionAddition
from backtalk_analytics.presentation.panels import Dashboard, Panel
from backtalk_analytics.presentation.wording import counted, left_out
from backtalk_analytics.results.analyses import Analysis, Choices, Option, Shareable
from backtalk_analytics.statistics.diffusion.figures import Diffusion, FactFigures, Shown, diffusion
from backtalk_analytics.statistics.diffusion.knowledge import READERS, Knowledge, read_knowledge
from backtalk_analytics.statistics.played import Played

CLOCKS = {"game": "The start of the game", "fact": "The first to know it"}
SPANS = {"all": "Every turn", "half": "While half still ran"}


def _nothing_logged() -> Panel:
    return Panel(
        "reach",
        "How far does the news get?",
        "None of these sessions logs who learned what. Log that at a live table, or import it from "
        "the blank workbook’s knowledge sheet.",
        wide=True,
    )


def _cautions_on_sessions(figures: Diffusion) -> Iterator[str]:
    yield from company_cautions(figures.company, figures.other_company)
    if figures.facts:
        yield from left_out(figures.without_knowledge, "session", "with no knowledge logged")
    if figures.without_turns:
        yield (
            f"No count of turns in {counted(figures.without_turns, 'session')}. The last turn with knowledge "
            "or a seat's exit stands in, which makes spreading look faster if play went on."
        )
    yield from left_out(figures.repeats, "row", "in which a seat learned a fact again")


def _cautions_on_fact(figures: Diffusion, fact: FactFigures, shown: Shown) -> Iterator[str]:
    name = quoted(diffusion_panels.fact_name(fact))
    if (facts := len(figures.facts) + figures.facts_not_listed) > 1:
        yield f"Shown: {name} in {quoted(fact.game)}, one of {facts:,} facts. Choose under Filters."
    if figures.facts_not_listed:
        yield f"Only the {len(figures.facts):,} facts in the most sessions are listed."
    yield from left_out(fact.sessions_without, "session", f"in which nobody found out {name}")
    if figures.clock == "fact":
        yield "Turns are counted from when anyone first learns it."
    elif fact.median_first_turn > 1:
        yield (
            f"Usually nobody finds out {name} until turn {fact.median_first_turn:g}. You can count "
            "turns from then under Filters."
        )
    if unbacked := shown.spreaders.unbacked:
        yield f"In {counted(unbacked, 'telling')} the source is not logged as knowing it by then."


def present(figures: Diffusion) -> Dashboard:
    counts = [
        ("sessions", figures.sessions),
        ("facts", len(figures.facts) + figures.facts_not_listed),
        ("learnings", figures.learnings),
    ]
    cautions, shown = list(_cautions_on_sessions(figures)), figures.shown
    if not shown:
        return Dashboard(counts, [_nothing_logged()], cautions)
    fact, told = figures.facts[shown.index], shown.spreaders
    panels = [
        diffusion_panels.reach(fact),
        diffusion_panels.milestones(fact),
        diffusion_panels.bass(fact, shown.bass, figures.span),
    ]
    if shown.by_version:
        panels.append(diffusion_panels.by_version(fact, shown.by_version))
    panels += [diffusion_panels.tree(shown), diffusion_panels.spreaders(fact, told)]
    if len(told.by_channel) > 1:
        panels.append(diffusion_panels.channels(told.by_channel))
    if len(figures.facts) > 1:
        panels.append(diffusion_panels.all_facts(figures.facts))
    for addition, own, of_session in zip(ADDITIONS, figures.own, shown.own, strict=False):
        panels += addition.panels(own, of_session, shown.session)
    return Dashboard(counts, panels, [*cautions, *_cautions_on_fact(figures, fact, shown)])


def compute(study: Study, sessions: Sequence[Played[Knowledge]], chosen: Choices) -> Diffusion:
    figures = diffusion(
        sessions,
        chosen_company(chosen),
        chosen.get("fact", ""),
        chosen.get("session", ""),
        from_first_knower=chosen.get("clock") == "fact",
        fit_while_half_ran=chosen.get("span") == "half",
    )
    kept = [one for one in sessions if one.summary.facts and one.summary.company == figures.company]
    if shown := figures.shown:
        drawn = next(one.summary for one in kept if one.key == shown.session)
        shown = replace(shown, own=[one.of_session(drawn) for one in ADDITIONS])
    return replace(figures, shown=shown, own=[one.compute(kept) for one in ADDITIONS])


def observations(
    study: Study, sessions: Sequence[Played[Knowledge]], chosen: Choices
) -> Iterator[Sequence[Any]]:
    yield (
        *("session", "group", "game", "version", "company", "seats", "last_turn"),
        *("fact", "turn", "receiver", "source", "channel"),
    )
    for session in sessions:
        known = session.summary
        shared = (session.key, session.group, session.game, session.version, known.company)
        for fact, learnings in known.facts:
            for learning in learnings:
                yield (*shared, len(known.seats), known.last_turn, fact, *learning)


def _facts_in(figures: Diffusion) -> Choices:
    return {one.fact: one.fact for one in figures.facts}


def _sessions_in(figures: Diffusion) -> Choices:
    return {key: key for key in (figures.shown.sessions if figures.shown else ())}


ANALYSIS = Analysis(
    kind="diffusion",
    title="Diffusion",
    question="How does knowledge spread?",
    order=24,
    needs="log who learns what",
    event_kinds=(Kind.KNOWLEDGE,),
    summary_type=Knowledge,
    summarise=read_knowledge,
    compute=compute,
    present=present,
    observations=observations,
    options=(
        Option("fact", "Fact", choices_in=_facts_in),
        Option("clock", "Count turns from", CLOCKS),
        Option("span", "Bass fit over", SPANS),
        Option("session", "Session to draw", choices_in=_sessions_in),
        COMPANY,
    ),
    shareable=Shareable(dict.fromkeys(("fact", "clock", "span", "company"))),
)


def with_additions(additions: Sequence[DiffusionAddition[Any, Any]]) -> Analysis[Knowledge, Diffusion]:
    ADDITIONS.extend(additions)
    READERS.extend(one.reader for one in additions)
    return replace(
        ANALYSIS, event_kinds=(Kind.KNOWLEDGE, *(kind for one in READERS for kind in one.event_kinds))
    )
