"""Describing a data set, freezing it, and working out its figures."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backtalk import batches
from backtalk.access import Right
from backtalk.games import check_name_is_free, lock_study
from backtalk.jobs.progress import Progress, part
from backtalk.jobs.queue import enqueue, job_key, job_kind
from backtalk.models import Batch, Job, Study
from backtalk.refusal import Refusal, quoted
from backtalk_analytics.analyses import ANALYSES, Analysis
from backtalk_analytics.reports import compute_figures, present
from backtalk_analytics.selection import SelectionForm
from backtalk_analytics.sharing import limits
from backtalk_analytics.sharing.data_sets.archive import pack
from backtalk_analytics.sharing.data_sets.copies import discard_copy, fill_copy, new_copy
from backtalk_analytics.sharing.data_sets.exclusions import checked_exclusions, take_census
from backtalk_analytics.sharing.models import DataSet
from backtalk_analytics.sharing.reports.vocabulary import known_roles
from backtalk_analytics.sharing.scope import FILTERS, offered_analyses
from backtalk_analytics.statistics import Figures

JOB = "data_set"
HEAVY = ("archive", "dashboards", "account", "fingerprints", "excluded")
DESCRIPTION = ("name", "note", "filters", "excluded", "analyses")
RESULTS = ("checksum", "versions", "fingerprints", "dashboards", "archive")


def freezable_analyses(study: Study) -> list[Analysis[Any]]:
    """The solver's answers are no part of a copy, so there would be nothing to set people's play beside."""
    return [one for one in offered_analyses(study) if one.kind != "machine_play"]


def jobs_of(data_set: DataSet) -> QuerySet[Job]:
    return Job.objects.filter(key=job_key(data_set.study, JOB, {"data_set": data_set.pk}))


def queue_work(data_set: DataSet) -> Job:
    return enqueue(data_set.study, JOB, data_set=data_set.pk)


def _checked(study: Study, kind: str, given: Any, allowed: Sequence[str]) -> dict[str, str]:
    if not isinstance(given, dict):
        raise Refusal('Write filters and options as a JSON object, such as {"by": "role"}.')
    if foreign := sorted(given.keys() - set(allowed)):
        raise Refusal(f"{quoted(foreign[0])} is not one of: {', '.join(allowed) or '(none)'}.")
    return SelectionForm(study, ANALYSES[kind], {name: str(one) for name, one in given.items()}).selection()


def _checked_analyses(study: Study, chosen: dict[str, dict[str, Any]]) -> dict[str, dict[str, str]]:
    offered = {one.kind: [option.name for option in one.options] for one in freezable_analyses(study)}
    if unknown := sorted(chosen.keys() - offered.keys()):
        raise Refusal(f"A data set cannot hold {quoted(unknown[0])}. It can hold: {', '.join(offered)}.")
    return {kind: _checked(study, kind, options, offered[kind]) for kind, options in chosen.items()}


@transaction.atomic
def save_data_set(data_set: DataSet) -> DataSet:
    study = data_set.study
    lock_study(study)
    stored = DataSet.objects.filter(study=study, pk=data_set.pk)
    if stored.filter(frozen_at__isnull=False) or jobs_of(data_set).filter(state__in=Job.ACTIVE):
        raise Refusal(f"{quoted(stored.get())} is frozen, so it cannot change. Make a new one.", "frozen")
    others = DataSet.objects.filter(study=study).exclude(pk=data_set.pk)
    if not data_set.pk and others.count() >= limits.DATA_SETS:
        raise Refusal(f"A study can have up to {limits.DATA_SETS} data sets. Delete one first.", "too_large")
    data_set.name = " ".join(data_set.name.split())
    check_name_is_free(data_set.name, others.values_list("name", flat=True), "a data set")
    data_set.filters = _checked(study, "balance", data_set.filters, FILTERS)
    data_set.excluded = checked_exclusions(study, data_set.excluded)
    data_set.analyses = _checked_analyses(study, data_set.analyses)
    data_set.save(update_fields=DESCRIPTION if data_set.pk else None)
    return data_set


@transaction.atomic
def freeze(data_set: DataSet) -> Job:
    """Also tries again where the work on an amendment was cancelled or failed."""
    lock_study(data_set.study)
    data_set.refresh_from_db(fields=["checksum"])
    if data_set.checksum:
        raise Refusal(f"{quoted(data_set)} is frozen already.", "frozen")
    return jobs_of(data_set).filter(state__in=Job.ACTIVE).first() or queue_work(data_set)


@transaction.atomic
def delete_data_set(data_set: DataSet) -> None:
    lock_study(data_set.study)
    jobs_of(data_set).delete()
    DataSet.objects.filter(pk=data_set.pk).defer(*HEAVY).delete()


def _fingerprints(dashboards: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Only a hash is kept of a figure that may move: its old value beside the new would give the person away."""
    return {
        f"{dashboard['kind']} {panel['key']}": [
            f"{dashboard['title']}: {panel['question']}",
            hashlib.sha256(json.dumps(panel, sort_keys=True).encode()).hexdigest(),
        ]
        for dashboard in dashboards
        for panel in (
            {"key": "", "question": "the counts", "rows": dashboard["counts"]},
            *dashboard["panels"],
        )
    }


def _work_out(data_set: DataSet, copy: Study, progress: Progress) -> None:
    analyses = [
        one for one in sorted(ANALYSES.values(), key=lambda a: a.order) if one.kind in data_set.analyses
    ]
    figures: dict[str, Figures] = {}
    data_set.dashboards = []
    for done, analysis in enumerate(analyses):
        # The copy holds only what passed the filters.
        selection = data_set.analyses[analysis.kind] | {"pilots": "True"}
        step = part(progress, 0.8 * done / len(analyses), 0.8 * (done + 1) / len(analyses))
        figures[analysis.kind] = compute_figures(copy, analysis, selection, step)
        about = {"kind": analysis.kind, "title": analysis.title, "question": analysis.question}
        data_set.dashboards.append(about | asdict(present(analysis, figures[analysis.kind])))
    data_set.versions = {
        "backtalk": version("backtalk"),
        "analyses": {one.kind: one.version for one in analyses},
    }
    data_set.fingerprints = _fingerprints(data_set.dashboards)
    data_set.archive, data_set.checksum = pack(data_set, copy, figures, part(progress, 0.8, 1))


def _still_wanted(job: Job) -> bool:
    """A withdrawal deletes the job that had read the person's data, and queues another."""
    lock_study(job.study)
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, state=Job.State.RUNNING).exists()


def _freeze(job: Job, data_set: DataSet, progress: Progress) -> None:
    data_set.frozen_at = timezone.now()
    census = take_census(data_set.study, data_set.filters, data_set.excluded)
    data_set.account, data_set.roles = census.as_json(), known_roles(data_set.study)
    with transaction.atomic():
        if not _still_wanted(job):
            return
        discard_copy(data_set)  # That of a try that crashed.
        data_set.save(update_fields=["roles"])
        copy = new_copy(data_set)
    kept = False
    try:
        fill_copy(data_set, copy, census, part(progress, 0, 0.6))
        if not census.included and not copy.forms.exists():
            raise Refusal("No session and no answer passes these filters, so there is nothing to freeze.")
        _work_out(data_set, copy, part(progress, 0.6, 1))
        data_set.frozen_checksum, data_set.frozen_versions = data_set.checksum, data_set.versions
        with transaction.atomic():
            if _still_wanted(job):
                data_set.save(
                    update_fields=[*RESULTS, "frozen_at", "account", "frozen_checksum", "frozen_versions"]
                )
                kept = True
    finally:
        for batch in () if kept else Batch.objects.filter(pk=copy.batch_id or 0):
            batches.remove(batch)


def _amend(job: Job, data_set: DataSet, progress: Progress) -> None:
    assert data_set.copy
    before = data_set.fingerprints
    _work_out(data_set, data_set.copy, progress)
    now = data_set.fingerprints
    moved = [(now.get(key) or before[key])[0] for key in {**now, **before} if before.get(key) != now.get(key)]
    with transaction.atomic():
        if _still_wanted(job):
            data_set.save(update_fields=RESULTS)
            data_set.amendments.filter(moved__isnull=True).update(moved=moved)


@job_kind(JOB, "Working out the data set", priority=6, right=Right.DESIGN)
def work(job: Job, progress: Progress) -> None:
    if data_set := DataSet.objects.filter(pk=job.arguments["data_set"], checksum="").first():
        (_amend if data_set.frozen_at else _freeze)(job, data_set, progress)
