import json
import urllib.request
from http.cookiejar import CookieJar
from urllib.parse import urlencode

import pytest

from tests.makers import PASSWORD
from tests.serving import serve


def start_solo(server):
    """Through the pages, which is quicker than starting one more process. Gives the screen's token.

    The seed is not ours to choose, and no seed ends Micro Combat within two turns each.
    """
    cookies = CookieJar()
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(cookies))

    def submit(url, **form):
        token = next(cookie.value for cookie in cookies if "csrf" in cookie.name)
        with browser.open(url, urlencode(form | {"csrfmiddlewaretoken": token}).encode()) as answer:
            return answer.url

    browser.open(server.first_link).close()
    submit(server.first_link, username="owner", password1=PASSWORD, password2=PASSWORD)
    study = submit(f"{server.address}/", name="Night")
    return submit(f"{study}play/add/micro_combat/", solo="").split("/")[-2]


def ask(url, **body):
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request, timeout=60) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        return json.load(error)


@pytest.mark.own_database
def test_a_killed_server_loses_no_move_and_repeats_none(tmp_path):
    home = tmp_path / "home"
    with serve(home) as server:
        path = f"/api/v1/screens/{start_solo(server)}/"
        moved = ask(f"{server.address}{path}moves/", decision="strike-1", action="strike")
        server.process.kill()
    with serve(home) as server:
        url = server.address + path
        assert ask(url) == moved
        assert ask(f"{url}moves/", decision="strike-1", action="strike")["code"] == "stale_decision"
        assert ask(f"{url}moves/", decision="strike-3", action="strike")["moved"]
    assert [len(fighter["draws"]) for fighter in moved["view"]["fighters"]] == [1, 1]
