"""Storing and serving a study's soundtracks."""

import re

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import slugify

from backtalk.limits import MB
from backtalk.models import Study
from backtalk.refusal import Refusal, quoted
from backtalk.studies import lock_study
from backtalk_games.sketches.web.models import Soundtrack

MAX_BYTES = 8 * MB
MAX_SOUNDTRACKS = 10

_OPENINGS = {
    "audio/mpeg": rb"ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "audio/ogg": rb"OggS",
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC",
    "audio/mp4": rb"....ftyp(M4A |mp42|isom|dash)",
}


def plain_name(name: str) -> str:
    """`Deep Mine.mp3`, "deep mine" and deep_mine are one name."""
    stem = re.sub(r"\.(mp3|ogg|oga|opus|wav|flac|m4a|mp4)$", "", name, flags=re.IGNORECASE)
    return slugify(stem.replace("_", " "), allow_unicode=True)[:100] or "music"


def type_of(audio: bytes) -> str:
    if len(audio) > MAX_BYTES:
        raise Refusal(
            f"A soundtrack can be up to {MAX_BYTES // MB} MB. Shorten it: it plays in a loop.", "too_large"
        )
    for content_type, opening in _OPENINGS.items():
        if re.match(opening, audio, re.DOTALL):
            return content_type
    raise Refusal("A soundtrack must be an MP3, M4A, Ogg, WAV or FLAC file.")


def check_room(count: int) -> None:
    if count > MAX_SOUNDTRACKS:
        raise Refusal(f"A study can have up to {MAX_SOUNDTRACKS} soundtracks.", "too_large")


@transaction.atomic
def add_soundtrack(study: Study, file_name: str, audio: bytes) -> Soundtrack:
    name, content_type = plain_name(file_name), type_of(audio)
    lock_study(study)
    if Soundtrack.objects.filter(study=study, name=name).exists():
        raise Refusal(f"There is already a soundtrack called {quoted(name)}. Remove it, or rename the file.")
    check_room(Soundtrack.objects.filter(study=study).count() + 1)
    return Soundtrack.objects.create(study=study, name=name, content_type=content_type, audio=audio)


def serve(request: HttpRequest, study: Study, name: str) -> HttpResponse:
    if not name or (found := Soundtrack.objects.filter(study=study, name=plain_name(name)).first()) is None:
        raise Http404("This study has no such soundtrack.")
    audio = bytes(found.audio)
    headers = {"Accept-Ranges": "bytes", "Cache-Control": "private, max-age=60"}
    # Safari plays nothing from a server that ignores ranges.
    if asked := re.fullmatch(r"bytes=([0-9]{1,12})-([0-9]{1,12})?", request.headers.get("Range", "")):
        first, last = int(asked[1]), min(int(asked[2] or len(audio)), len(audio) - 1)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{len(audio)}"})
        headers["Content-Range"] = f"bytes {first}-{last}/{len(audio)}"
        audio = audio[first : last + 1]
    return HttpResponse(audio, content_type=found.content_type, status=206 if asked else 200, headers=headers)
