"""`backtalk`, with one more address: a plain Django view that inserts one event."""

import json
import os
from importlib import import_module
from itertools import count

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "backtalk.site.settings"
django.setup()

from django.db.models import Model  # noqa: E402
from django.http import HttpRequest, JsonResponse  # noqa: E402
from django.urls import path  # noqa: E402
from django.views.decorators.csrf import csrf_exempt  # noqa: E402

from backtalk.models import Event  # noqa: E402
from backtalk.site.cli import main  # noqa: E402

numbers = count(1)


@csrf_exempt
def insert(request: HttpRequest, session: int) -> JsonResponse:
    [entry] = json.loads(request.body)["events"]
    Model.save(Event(session_id=session, number=next(numbers), **entry))
    return JsonResponse({"receipts": [{"outcome": "stored"}]})


import_module("backtalk.site.urls").urlpatterns.insert(0, path("bare/<int:session>/", insert))
main()
