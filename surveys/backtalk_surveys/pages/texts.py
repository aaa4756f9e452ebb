"""Searching and tagging what players wrote and said."""

from collections import Counter

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from backtalk.access import Right
from backtalk.models import Membership
from backtalk.pages.base import page_of, show, study_page
from backtalk.records import folded
from backtalk.refusal import Refusal
from backtalk_surveys import interviews
from backtalk_surveys.passages import AllPassages, passages
from backtalk_surveys.reading import readable_responses

INTERVIEWS = ":interviews"


@study_page()
def text_search(request: HttpRequest, member: Membership) -> HttpResponse:
    words = folded(request.GET.get("q", "")).split()
    source, tag = request.GET.get("form", ""), request.GET.get("tag", "")
    unfiltered = not (words or source or "quotable" in request.GET)
    found = [
        one
        for one in passages(member, only_tagged=unfiltered)
        if source in ("", one.form or INTERVIEWS)
        and (one.quotable or "quotable" not in request.GET)
        and all(word in folded(f"{one.text} {one.question}") for word in words)
    ]
    tags = Counter(name for one in found for name in one.tags).most_common()
    listed = [one for one in found if not tag or tag in one.tags]
    page = page_of(request, AllPassages(member) if unfiltered and not tag else listed)
    sources = dict(member.study.forms.values_list("key", "title")) | {INTERVIEWS: "Interviews"}
    return show(request, member, "backtalk_surveys/texts.html", page=page, tags=tags, sources=sources.items())


def _tagged(request: HttpRequest, tags: list[str], error: str = "") -> HttpResponse:
    context = {"action": request.path, "tags": tags, "error": error, "saved": not error}
    return render(request, "backtalk_surveys/parts/tags.html", context)


@study_page(Right.RESEARCH)
@require_POST
def tag_answer(request: HttpRequest, member: Membership, pk: int, item: str) -> HttpResponse:
    response, typed = get_object_or_404(readable_responses(member), pk=pk), request.POST.get("tags", "")
    try:
        return _tagged(request, interviews.tag_answer(response, item, typed))
    except Refusal as refusal:
        return _tagged(request, [typed], str(refusal))


@study_page(Right.RESEARCH)
@require_POST
def tag_note(request: HttpRequest, member: Membership, pk: int) -> HttpResponse:
    note, typed = get_object_or_404(interviews.readable_notes(member), pk=pk), request.POST.get("tags", "")
    try:
        note.tags = interviews.read_tags(typed)
    except Refusal as refusal:
        return _tagged(request, [typed], str(refusal))
    note.save(update_fields=["tags"])
    return _tagged(request, note.tags)
