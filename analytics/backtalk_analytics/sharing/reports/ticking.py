"""The lists from which a member ticks what a report shows.

Quotes and labels are searched for every name in the log, so a job lists them, and any change discards its lists.
"""

from dataclasses import dataclass

from backtalk.access import Right
from backtalk.jobs.progress import Progress
from backtalk.jobs.queue import job_key, job_kind
from backtalk.models import Job, Study
from backtalk_analytics.analyses import Dashboard
from backtalk_analytics.digest.problems import study_problems
from backtalk_analytics.reports import keep_report, latest_result
from backtalk_analytics.sharing.reports.vocabulary import Vocabulary
from backtalk_analytics.sharing.reports.voices import quotes_by_id

JOB = "report_choices"


@dataclass(frozen=True)
class TickList:
    title: str
    explanation: str
    if_empty: str


TICK_LISTS = {
    "problems": TickList(
        "Design problems",
        "Each shows its title, with its status and counts by version. Descriptions, notes and evidence stay here.",
        "The study has no design problems yet.",
    ),
    "quotes": TickList(
        "Quotes",
        "Only the words of players who agreed to be quoted are listed. Names that the study knows are struck out, "
        "but read each for anything else that gives someone away.",
        "Nobody who agreed to be quoted has said or written anything yet.",
    ),
    "labels": TickList(
        "Typed labels and notes",
        "An ending, fact or card that was typed at a table or imported could say anything, so it appears as a "
        "number, such as “Fact #1”, until you tick it. One that holds a name is not listed. A comparison "
        "shows the note on its newer version only if you tick it.",
        "Every label in this study comes from the rules.",
    ),
}


@job_kind(JOB, "Looking for names in quotes and labels", priority=1, right=Right.DESIGN)
def store_choices(job: Job, progress: Progress) -> None:
    study = Study.with_hidden.get(pk=job.study_id)
    words = Vocabulary(study)
    quotes = quotes_by_id(study, words.names)
    # As pairs, because PostgreSQL reorders the keys of an object.
    lists = {
        "quotes": [(key, f"“{quote.text}” {quote.version}".strip()) for key, quote in quotes.items()],
        "labels": [(key, f"{kind}: {text}") for key, (kind, text) in words.tickable.items()],
    }
    keep_report(job, study, job.key, lists, Dashboard([], []))


def discard_choices(study: Study) -> None:
    key = job_key(study, JOB, {})
    Job.objects.filter(key=key).delete()
    study.reports.filter(key=key).delete()


def latest_choices(study: Study) -> tuple[dict[str, dict[str, str]], Job | None]:
    """By list: each choice's text by its id. While there is a job, only the problems are listed."""
    problems = {one.key: f"{one.title} ({one.game})" for one in study_problems(study)}
    latest = latest_result(study, JOB, {})
    stored = latest.report.figures if latest.report and not latest.job else {}
    return {"problems": problems} | {name: dict(pairs) for name, pairs in stored.items()}, latest.job
