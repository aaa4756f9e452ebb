from concurrent.futures import Future

from backtalk_games import slow_work
from backtalk_games.slow_work import result_of, retry_after_slow_work


def test_slow_work_is_begun_once_and_awaited_outside_the_attempt(monkeypatch):
    work, story = Future(), []

    def begin():
        story.append("begun")
        return work

    def wait(futures, timeout=None, wait=slow_work.wait):
        if timeout is None:
            story.append("awaited")
            work.set_result(7)
        return wait(futures, 0)

    def attempt():
        try:
            return retry_after_slow_work(lambda: result_of("key", begin))
        finally:
            story.append("left")

    monkeypatch.setattr(slow_work, "wait", wait)
    assert retry_after_slow_work(attempt) == 7
    assert story == ["begun", "left", "awaited", "left"]
