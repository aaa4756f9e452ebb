from types import SimpleNamespace

import pytest

from backtalk_games.web import running, seating


@pytest.fixture
def clock(monkeypatch):
    """The server's time, which moves only when a test sets `seconds`."""
    now = SimpleNamespace(seconds=0.0, time=lambda: now.seconds)
    for module in (running, seating):
        monkeypatch.setattr(module, "time", now)
    return now
