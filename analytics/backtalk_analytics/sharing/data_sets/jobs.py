"""The job of a data set, which freezes it, or works it out again after an amendment."""

from django.db.models import QuerySet

from backtalk.jobs.queue import enqueue, job_key
from backtalk.models import Job
from backtalk_analytics.sharing.models import DataSet

JOB = "data_set"


def jobs_of(data_set: DataSet) -> QuerySet[Job]:
    return Job.objects.filter(key=job_key(data_set.study, JOB, {"data_set": data_set.pk}))


def queue_work(data_set: DataSet) -> Job:
    return enqueue(data_set.study, JOB, data_set=data_set.pk)


def work_out_again(data_set: DataSet) -> None:
    """Its figures and its download go at once. A job that had read the old data loses its row."""
    jobs_of(data_set).delete()
    DataSet.objects.filter(pk=data_set.pk).update(checksum="", dashboards=[], archive=b"")
    queue_work(data_set)
