from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from backtalk.limits import NAME_CHARACTERS, TEXT_CHARACTERS
from backtalk.models.staging import PUBLISHED, Staged
from backtalk.models.studies import Study
from backtalk.records import DEFAULT_VERSION

NEWEST = 2**31 - 1
"""The rank of a version that has yet to be put in order."""


class Game(Staged):
    study = models.ForeignKey(Study, models.CASCADE, related_name="games")
    name = models.CharField(max_length=NAME_CHARACTERS)
    engine = models.CharField(max_length=NAME_CHARACTERS, blank=True, help_text="Empty for a game with none.")
    fields = models.JSONField(default=dict, blank=True)
    former_names = models.JSONField(default=list, blank=True)
    former_roles = models.JSONField(
        default=dict, blank=True, help_text="By folded former name, the role's own."
    )

    class Meta:
        ordering = ["name", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], condition=PUBLISHED, name="one_game_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class RuleVersion(Staged):
    game = models.ForeignKey(Game, models.CASCADE, related_name="versions")
    name = models.CharField(max_length=NAME_CHARACTERS)
    parameters = models.JSONField(default=dict, blank=True)
    note = models.TextField(blank=True, max_length=TEXT_CHARACTERS, help_text="What changed, and why.")
    fields = models.JSONField(default=dict, blank=True)
    former_names = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    rank = models.PositiveIntegerField(
        default=NEWEST, editable=False, help_text="Its place among its game's versions, the oldest first."
    )

    class Meta:
        ordering = ["rank", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["game", "name"], condition=PUBLISHED, name="one_version_a_name")
        ]

    def __str__(self) -> str:
        return self.game.name if self.name == DEFAULT_VERSION else f"{self.game.name} · {self.name}"

    def earlier(self) -> "models.QuerySet[RuleVersion]":
        """The game's versions before this one, the oldest first."""
        return self.game.versions.filter(
            models.Q(rank__lt=self.rank) | models.Q(rank=self.rank, pk__lt=self.pk)
        )

    @property
    def frozen(self) -> bool:
        return self.sessions(manager="with_hidden").exists()


class DrawSource(Staged):
    """A deck or a die, of one rule version, of one game or of the whole study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sources")
    game = models.ForeignKey(Game, models.CASCADE, null=True, blank=True, related_name="sources")
    version = models.ForeignKey(RuleVersion, models.CASCADE, null=True, blank=True, related_name="sources")
    name = models.CharField(max_length=NAME_CHARACTERS)
    faces = models.JSONField(help_text="A list of {value, count, fields}.")
    replace = models.BooleanField(default=False, help_text="True for dice.")
    reshuffle_cards = models.PositiveIntegerField(default=0)
    held_out = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                "study",
                Coalesce("game", 0, output_field=models.BigIntegerField()),
                Coalesce("version", 0, output_field=models.BigIntegerField()),
                "name",
                condition=PUBLISHED,
                name="one_source_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name
