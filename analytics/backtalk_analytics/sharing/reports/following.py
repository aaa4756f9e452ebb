"""What a change to the study does to its reports, and to the lists from which they are put together."""

import re
from typing import Any

from django.db.models import Model, Q
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from backtalk import registry
from backtalk.joining.stored_results import discarding_results
from backtalk.models import Identity, Job, Participant, RuleVersion, Study
from backtalk.studies import lock_study
from backtalk_analytics.digest.models import Problem, ProblemStatus
from backtalk_analytics.digest.naming import strike_withdrawn
from backtalk_analytics.sharing.models import SharedReport
from backtalk_analytics.sharing.reports.building import jobs_of, queue_build, take_down
from backtalk_analytics.sharing.reports.names import STRUCK
from backtalk_analytics.sharing.reports.ticking import discard_choices
from backtalk_analytics.sharing.reports.vocabulary import members_wording
from backtalk_surveys.models import InterviewNote


@receiver(registry.participant_withdrawing)
def keep_their_name_out(participant: Participant, mentions: re.Pattern[str], **_: Any) -> None:
    """The study is about to forget the name, and so could no longer strike it out of a page.

    It cannot be erased from the name of a version or from a published question, so there the link ends.
    """
    reports = SharedReport.objects.filter(study=participant.study)
    strike_withdrawn(mentions, reports, "title", "introduction")
    at_risk = reports.filter(Q(page__contains=STRUCK) | Q(page=""), token__isnull=False)
    if at_risk.exists() and any(map(mentions.search, members_wording(participant.study))):
        at_risk.update(token=None)


@receiver(discarding_results)
def take_all_down(study: Study, **_: Any) -> None:
    lock_study(study)
    discard_choices(study)
    for report in SharedReport.objects.filter(study=study).defer("page"):
        take_down(report)


@receiver(registry.study_changed)
def refresh(study: Study, **_: Any) -> None:
    """A report with no link waits until a member opens it, unless it is being built from older data."""
    discard_choices(study)
    reports = SharedReport.objects.filter(study=study).defer("page")
    if reports.update(stale=True):
        for report in reports:
            if report.token or jobs_of(report).filter(state=Job.State.RUNNING).exists():
                queue_build(report)


@receiver(post_save, sender=Identity)
def heed_new_name(instance: Identity, **_: Any) -> None:
    refresh(instance.participant.study)


@receiver(post_save, sender=RuleVersion)
def heed_version(instance: RuleVersion, created: bool, **_: Any) -> None:
    """Its note can be ticked, and no page shows a new version yet."""
    (discard_choices if created else refresh)(instance.game.study)


@receiver(post_save, sender=InterviewNote)
def heed_interview(instance: InterviewNote, created: bool, **_: Any) -> None:
    """A quote that was ticked may have been reworded, or be no quote after all."""
    (discard_choices if created else refresh)(instance.seat.session.study)


@receiver([post_save, post_delete], sender=Problem)
@receiver([post_save, post_delete], sender=ProblemStatus)
def heed_problems(
    instance: Problem | ProblemStatus, sender: type[Model], origin: Any = None, **_: Any
) -> None:
    goes_with_its_parent = origin is not None and getattr(origin, "model", type(origin)) is not sender
    if not goes_with_its_parent:
        refresh(instance.study if isinstance(instance, Problem) else instance.problem.study)
