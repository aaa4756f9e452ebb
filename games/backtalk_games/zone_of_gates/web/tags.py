"""What a tag or a QR code opens. A GET only shows a form, which the page sends once a person can see it."""

import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from backtalk.pages.base import refusals_shown
from backtalk_games.web import running
from backtalk_games.web.access import remembered_seat
from backtalk_games.web.models import Screen
from backtalk_games.web.rows import reload_screen
from backtalk_games.web.screens import Stage, stage_of
from backtalk_games.zone_of_gates.engine import ZoneOfGates
from backtalk_games.zone_of_gates.scans import action_for


def tag(request: HttpRequest, board: str, square: str) -> HttpResponse:
    screen, square = remembered_seat(request, ZoneOfGates.info.key), square.upper()
    if screen and request.method == "POST":
        with refusals_shown(request):
            if not scan(screen, int(board), square, request.POST.get("point", "")):
                messages.warning(request, f"An old scan of {square} was ignored.")
        return redirect(screen)
    context = {"board": board, "square": square, "screen": screen, "point": screen and point_of(screen)}
    return render(request, "backtalk_gates/tag.html", context)


def point_of(screen: Screen) -> str:
    """Names this player's point in this game, so that a page left open cannot move them later."""
    decisions = json.loads(screen.content)["decisions"]
    return f"{screen.pk} {decisions[0]['id'] if decisions else ''}"


def scan(screen: Screen, board: int, square: str, point: str) -> bool:
    """Make the move or the foul that a scan stands for, if any. False if it came too late to count."""
    with running.locked(screen.play):
        reload_screen(screen)
        content = json.loads(screen.content)
        if stage_of(screen.play) != Stage.PLAYING or not content["decisions"]:
            return True
        decision = content["decisions"][0]
        if (found := action_for(square, content["view"]["you"], decision)) is None:
            return True
        if point != point_of(screen):
            return False
        details = found[1] | {"by": "tag", "board": board}
        running.make_move(screen, decision["id"], found[0], details, table=False)
        return True
