"""What a sender hands to the log, and what it gets back."""

import secrets
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AwareDatetime, Field, ValidationError

from backtalk import limits
from backtalk.models import Event
from backtalk.payloads import (
    Label,
    Name,
    Payload,
    Text,
    Turn,
)
from backtalk.records import Audience
from backtalk.refusal import Refusal, causes


class Entry(Payload):
    """An event as its sender gives it."""

    key: Annotated[Name, Field(description="Made by the sender. An entry sent twice is stored once.")]
    kind: Name
    turn: Turn | None = None
    seat: Label | None = None
    data: dict[str, Any] = {}
    visible_to: Audience | Annotated[tuple[Name, ...], Field(min_length=1)] = Audience.RESEARCHERS
    at: Annotated[AwareDatetime | None, Field(description="When it happened, by the sender's clock.")] = None
    corrects: Annotated[Name | None, Field(description="The key of the event that this replaces.")] = None
    reason: Text = ""
    transcribed: Annotated[bool, Field(description="Typed in from paper, and so never late.")] = False
    fields: dict[Name, Text] = {}


def keyed(kind: str, **more: Any) -> dict[str, Any]:
    """An entry that the server makes itself, under a new key."""
    return {"key": secrets.token_hex(16), "kind": kind} | more


class Outcome(StrEnum):
    STORED = "stored"
    DUPLICATE = "duplicate"
    REFUSED = "refused"


@dataclass(frozen=True)
class Receipt:
    key: str | None
    outcome: Outcome
    event: Event | None = None
    refusal: Refusal | None = None


def read_entry(raw: object) -> Entry | Receipt:
    key = raw.key if isinstance(raw, Entry) else raw.get("key") if isinstance(raw, dict) else None
    try:
        limits.check_json(raw.model_dump(exclude={"at"}) if isinstance(raw, Entry) else raw, "The event")
        entry = Entry.model_validate(raw)
        limits.check_year(entry.at, "The event's time")
    except ValidationError as error:
        refusal = Refusal(f"The event is not valid: {causes(error)}.")
    except Refusal as error:
        refusal = error
    else:
        return entry
    return Receipt(
        key if isinstance(key, str) and key.isprintable() else None, Outcome.REFUSED, None, refusal
    )
