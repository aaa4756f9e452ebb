from importlib import import_module

from django.apps import AppConfig

DASHBOARDS = (
    "detection",
    "diffusion",
    "draws",
    "balance",
    "survey",
    "agreement",
    "hacksagon",
    "zone_of_gates",
)


class AnalyticsConfig(AppConfig):
    name = "backtalk_analytics"

    def ready(self) -> None:
        for name in DASHBOARDS:
            import_module(f"backtalk_analytics.dashboards.{name}.analysis")
        import_module("backtalk_analytics.reports")
        import_module("backtalk_analytics.lab.registration")
