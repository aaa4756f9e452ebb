"""A session's log. Appending to it is the one way in which anything happens in a session."""

from backtalk.log.appending import append, append_all, append_by_id
from backtalk.log.entries import Entry, Outcome, Receipt, keyed
from backtalk.log.writer import LOCKS, STATE_CHANGES

__all__ = [
    "LOCKS",
    "STATE_CHANGES",
    "Entry",
    "Outcome",
    "Receipt",
    "append",
    "append_all",
    "append_by_id",
    "keyed",
]
