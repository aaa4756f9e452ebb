from django.urls import include, path
from rest_framework.routers import SimpleRouter

from backtalk.api.scoped import STUDY
from backtalk_analytics import api, views
from backtalk_analytics.dashboards.draws import pages as draws_pages

router = SimpleRouter()
router.register(f"{STUDY}/reports", api.Reports, "api-report")

FINDINGS = "studies/<slug:study>/findings/<slug:kind>/"

urlpatterns = [
    path("api/v1/", include(router.urls)),
    path("", include("backtalk_analytics.lab.urls")),
    path(FINDINGS, views.dashboard, name="dashboard"),
    path(f"{FINDINGS}observations.csv", views.rows, name="observations"),
    path(f"{FINDINGS}charts/<slug:panel>.csv", views.rows, name="chart-rows"),
    path("studies/<slug:study>/sessions/<int:pk>/draws/", draws_pages.session_draws, name="session-draws"),
]
