"""The page on which a sketch is written and tried. Its play is kept in the browser, and is no session."""

from collections.abc import Callable
from functools import wraps
from threading import BoundedSemaphore
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from backtalk import limits
from backtalk.members.access import Right
from backtalk.models import Membership, RuleVersion
from backtalk.pages.base import View, show, study_page
from backtalk.pages.parameters import ParametersField
from backtalk.refusal import Refusal, quoted
from backtalk_games.events import Json
from backtalk_games.sketches.engine import EXAMINE, STEP, SketchGame, SketchParameters
from backtalk_games.sketches.files import MAX_FILE_BYTES, read_file
from backtalk_games.sketches.language import Sketch, SketchError
from backtalk_games.sketches.pool import pool
from backtalk_games.sketches.shipped import TITLES, source_of
from backtalk_games.sketches.vocabulary import VOCABULARY
from backtalk_games.sketches.web import soundtracks
from backtalk_games.sketches.web.models import Soundtrack
from backtalk_games.sketches.web.versions import save_sketch, sketch_versions
from backtalk_games.web.drawings import drawing_of

# Each waiting request holds one of the server's few threads, which testers need.
AT_ONCE = 3
_waiting = BoundedSemaphore(AT_ONCE)


class SaveForm(forms.Form):
    game = forms.CharField(max_length=limits.NAME_CHARACTERS, help_text="A new name makes a new game.")
    name = forms.CharField(
        label="Version",
        required=False,
        max_length=limits.NAME_CHARACTERS,
        help_text="Leave it empty for the next number.",
    )
    max_steps = forms.IntegerField(
        label="Most steps", required=False, help_text="A play ends after this many."
    )
    note = forms.CharField(
        label="What changed?",
        required=False,
        max_length=limits.TEXT_CHARACTERS,
        widget=forms.Textarea({"rows": 2}),
    )


def parameters_in(version: RuleVersion | None) -> Json:
    """Unchecked, so that a faulty sketch from an import can be opened and mended."""
    defaults, stored = SketchParameters.model_validate({}).model_dump(), version.parameters if version else {}
    return {
        name: stored[name] if isinstance(stored.get(name), type(default)) else default
        for name, default in defaults.items()
    }


@study_page(Right.DESIGN)
def workbench(request: HttpRequest, member: Membership) -> HttpResponse:
    study, asked, starter = member.study, request.GET.get("version"), request.GET.get("start", "")
    if starter not in ("", *TITLES) or not (asked is None or (asked.isdecimal() and len(asked) < 10)):
        raise Http404("There is no such sketch.")
    version = get_object_or_404(sketch_versions(study), pk=asked) if asked else None
    saved = parameters_in(version) | ({} if version else {"source": source_of(starter) if starter else ""})
    game = version.game.name if version else TITLES.get(starter, "")
    drawing = drawing_of(SketchGame)
    settings = {
        "draft": f"backtalk-sketch-{member.pk}-{version.pk if version else starter}",
        "source": saved["source"],
        "drawing": drawing["script"],
        "vocabulary": list(VOCABULARY),
        **{name: reverse(f"sketch-{name}", args=[study.slug]) for name in ("check", "step", "read", "music")},
    }
    return show(
        request,
        member,
        "backtalk_sketches/workbench.html",
        heading=str(version or game or "A new sketch"),
        form=SaveForm(initial={"game": game, "max_steps": saved["max_steps"]}),
        constants=ParametersField().prepare_value(saved["constants"]),
        vocabulary=[f"{name}({', '.join(word.arguments)})" for name, word in VOCABULARY.items()],
        drawing=drawing,
        settings=settings,
    )


def _answers_script(view: Callable[[HttpRequest, Membership], Json]) -> View:
    """A sketch's faults are an ordinary answer here, under `errors`."""

    @study_page(Right.DESIGN)
    @require_POST
    @wraps(view)
    def answer(request: HttpRequest, member: Membership) -> HttpResponse:
        if not _waiting.acquire(blocking=False):
            return JsonResponse({"detail": "Other sketches are being checked."}, status=429)
        try:
            return JsonResponse(view(request, member))
        except SketchError as error:
            return JsonResponse({"errors": [{"line": error.line, "message": error.message}]})
        except Refusal as refusal:
            return JsonResponse({"errors": [{"line": None, "message": str(refusal)}]})
        finally:
            _waiting.release()

    return answer


def _posted_sketch(request: HttpRequest) -> Sketch:
    try:
        constants = ParametersField().clean(request.POST.get("constants", "").replace("#const", ""))
    except forms.ValidationError as error:
        raise SketchError(f"In the constants: {error.messages[0]}") from None
    return Sketch(request.POST.get("source", ""), constants).checked()


@_answers_script
def check(request: HttpRequest, member: Membership) -> Json:
    found: Json = pool("design").ask(EXAMINE, _posted_sketch(request))
    name = found["start"]["board"]["soundtrack"]
    if name and not Soundtrack.objects.filter(study=member.study, name=soundtracks.plain_name(name)).exists():
        message = f"The study has no soundtrack called {quoted(name)}. Upload it on the Sketches page."
        found["warnings"].append({"line": None, "message": message})
    return found


@_answers_script
def step(request: HttpRequest, member: Membership) -> Json:
    state, events = (request.POST.get(name, "").split("\n") for name in ("state", "events"))
    moment: Json = pool("design").ask(
        STEP, _posted_sketch(request), state=_named(state), events=_named(events)
    )
    return moment


def _named(lines: list[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip()]


@_answers_script
def read(request: HttpRequest, member: Membership) -> Json:
    if (file := request.FILES.get("file")) is None:
        raise Refusal("Choose a file first.")
    return {"source": read_file(file.read(MAX_FILE_BYTES + 1))}


@_answers_script
def save(request: HttpRequest, member: Membership) -> Json:
    form = SaveForm(request.POST)
    if not form.is_valid():
        raise Refusal(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    given: dict[str, Any] = form.cleaned_data
    most = {} if given["max_steps"] is None else {"max_steps": given["max_steps"]}
    parameters = vars(_posted_sketch(request)) | most
    version = save_sketch(member.study, given["game"], given["name"], parameters, given["note"])
    messages.success(request, f"Saved {version}.")
    return {"next": reverse("sketches", args=[member.study.slug])}
