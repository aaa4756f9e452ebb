import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from backtalk.limits import NAME_CHARACTERS, TEXT_CHARACTERS
from backtalk.models import Game, RuleVersion, Session, Study
from backtalk_analytics.digest.limits import FILTER_CHARACTERS


def new_key() -> str:
    return f"p{secrets.token_hex(6)}"


class Problem(models.Model):
    """Something wrong with a game's design."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    key = models.CharField(max_length=NAME_CHARACTERS, default=new_key)
    game = models.ForeignKey(Game, models.CASCADE, related_name="+")
    title = models.CharField(max_length=NAME_CHARACTERS)
    description = models.TextField(blank=True, max_length=TEXT_CHARACTERS)
    moment = models.CharField(
        max_length=NAME_CHARACTERS, blank=True, help_text="The code with which observers flag it."
    )
    tag = models.CharField(
        max_length=NAME_CHARACTERS, blank=True, help_text="The tag of the answers and notes about it."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="one_problem_a_key")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("problem", args=[self.study.slug, self.pk])


class State(models.TextChoices):
    SEEN = "seen", "seen"
    FIX_TRIED = "fix_tried", "fix tried"
    GONE = "gone", "gone"
    BACK = "back", "back"


class ProblemStatus(models.Model):
    """Where a problem stands under one rule version."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="statuses", db_index=False)
    version = models.ForeignKey(RuleVersion, models.CASCADE, related_name="+")
    state = models.CharField(max_length=20, choices=State)
    note = models.TextField(blank=True, max_length=TEXT_CHARACTERS)

    class Meta:
        ordering = ["version_id"]
        constraints = [models.UniqueConstraint(fields=["problem", "version"], name="one_status_a_version")]

    def __str__(self) -> str:
        return self.state


class Cited(models.TextChoices):
    SESSION = "session"
    EVENT = "event"
    ANSWER = "answer"
    NOTE = "note"
    PANEL = "panel"


class Evidence(models.Model):
    """A `Citation`, kept. It names its record by keys, which outlast an export and a replacing import.

    It copies no words, so what is erased or withheld there is gone from here.
    """

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="evidence")
    kind = models.CharField(max_length=20, choices=Cited)
    session = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    key = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    form = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    occasion = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    item = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    dashboard = models.CharField(max_length=NAME_CHARACTERS, blank=True)
    filters = models.CharField(max_length=FILTER_CHARACTERS, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Stocktake(models.Model):
    """What the front page and the problem list would take too long to count. It can be computed again."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    revision = models.PositiveBigIntegerField(help_text="The study's revision when the work began.")
    versions = models.JSONField(help_text="By rule version: its sessions, moments and tags.")
    loose_ends = models.JSONField(help_text="What needs attention.")

    def __str__(self) -> str:
        return f"Stocktake of study {self.study_id}"


class Opening(models.Model):
    """What a dashboard shows before any filter is set, and its headline. It can be computed again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=50)
    version = models.PositiveIntegerField(help_text="The analysis's version.")
    revision = models.PositiveBigIntegerField(help_text="The study's revision when the work began.")
    game = models.ForeignKey(Game, models.CASCADE, null=True, related_name="+", help_text="Empty for all.")
    simulated = models.BooleanField()
    question = models.TextField(blank=True)
    answer = models.TextField(blank=True, help_text="Empty if the dashboard has no data.")
    basis = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "kind"], name="one_opening_a_kind")]

    def __str__(self) -> str:
        return f"Opening of {self.kind}"


class RefusedEntry(models.Model):
    """That an observer's entry was refused. The entry and the cause stay on their phone."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=NAME_CHARACTERS)
    author = models.CharField(max_length=NAME_CHARACTERS)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="one_refusal_a_key")]

    def __str__(self) -> str:
        return self.key
