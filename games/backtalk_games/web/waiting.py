"""Transactions in which an engine may have to wait for another process."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from backtalk.refusal import Refusal
from backtalk_games.settings import SettingsError
from backtalk_games.slow_work import retry_after_slow_work

P = ParamSpec("P")
T = TypeVar("T")


def waits_unlocked(transaction: Callable[P, T]) -> Callable[P, T]:
    """For a function that is one transaction: a long wait rolls it back, and it runs again afterwards."""

    @wraps(transaction)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        try:
            return retry_after_slow_work(lambda: transaction(*arguments, **options))
        except SettingsError as error:
            raise Refusal(str(error)) from None

    return run
