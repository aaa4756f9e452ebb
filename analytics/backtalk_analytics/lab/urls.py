from django.urls import URLPattern, URLResolver, include, path
from rest_framework.routers import SimpleRouter

from backtalk.api.scoped import STUDY
from backtalk_analytics.lab import api, pages

router = SimpleRouter()
router.register(f"{STUDY}/odds", api.Odds, "api-odds")

urlpatterns: list[URLPattern | URLResolver] = [path("api/v1/", include(router.urls))]
for name, place, view in (
    ("lab", "", pages.compare),
    ("lab-sweep", "sweep/", pages.sweep),
    ("lab-paper", "paper/", pages.the_paper),
    ("lab-predictions", "predictions/", pages.predictions),
):
    urlpatterns += [
        path(f"studies/<slug:study>/lab/{place}", view, name=name),
        path(f"studies/<slug:study>/lab/{place}<slug:panel>.csv", view, name=f"{name}-rows"),
    ]
