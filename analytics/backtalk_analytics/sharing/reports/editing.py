"""Making and changing a report, and giving and revoking its link."""

import secrets

from django.db import transaction

from backtalk.games import check_name_is_free
from backtalk.refusal import Refusal
from backtalk.studies import lock_study
from backtalk_analytics.sharing import limits
from backtalk_analytics.sharing.models import SharedReport
from backtalk_analytics.sharing.reports.building import pending_job, take_down
from backtalk_analytics.sharing.reports.contents import Contents, read_contents


@transaction.atomic
def save_report(report: SharedReport) -> SharedReport:
    """What was taken out is gone from the link at once."""
    study = report.study
    lock_study(study)
    others = SharedReport.objects.filter(study=study).exclude(pk=report.pk)
    if not report.pk and others.count() >= limits.REPORTS:
        raise Refusal(f"A study can have up to {limits.REPORTS} reports. Delete one first.", "too_large")
    report.title = " ".join(report.title.split())
    check_name_is_free(report.title, others.values_list("title", flat=True), "a report")
    report.contents = read_contents(study, report.contents).model_dump()
    # Not the token: another member may have revoked it since this row was read.
    report.save(update_fields=["title", "introduction", "contents"] if report.pk else None)
    take_down(report)
    report.refresh_from_db()
    return report


@transaction.atomic
def give_link(report: SharedReport) -> None:
    """A report that has a link keeps it."""
    if Contents.model_validate(report.contents).empty:
        raise Refusal("This report shows nothing yet. Add something to it first.")
    SharedReport.objects.filter(pk=report.pk, token=None).update(token=secrets.token_urlsafe(24))
    pending_job(report)


def revoke_link(report: SharedReport) -> None:
    """For good: a later link has another address."""
    report.token = None
    report.save(update_fields=["token"])
