import argparse
from typing import Any

from backtalk.management.base import BacktalkCommand
from backtalk.refusal import Refusal, quoted
from backtalk.studies import find_study
from backtalk.studies.games import study_versions
from backtalk_analytics.results.analyses import ANALYSES, option_help
from backtalk_analytics.results.custom_fields import spelling
from backtalk_analytics.results.reports import compute_figures, present
from backtalk_analytics.results.selection import SelectionForm, id_of_named, ids_of_versions
from backtalk_analytics.statistics.figures import as_json


class Command(BacktalkCommand):
    help = "Print the figures of a study's dashboard."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("kind", help=", ".join(ANALYSES))
        parser.add_argument("--json", action="store_true")
        parser.add_argument("--game", metavar="NAME")
        parser.add_argument("--rule-version", metavar="NAME", action="append", help="may be repeated")
        parser.add_argument("--where", metavar="FIELD=VALUE", help="a custom field of the sessions")
        parser.add_argument("--players", metavar="N")
        parser.add_argument("--source", help="real, table, online, imported or simulated")
        parser.add_argument("--since", metavar="YYYY-MM-DD")
        parser.add_argument("--until", metavar="YYYY-MM-DD")
        parser.add_argument("--pilots", action="store_true", help="include pilot sessions")
        for name, help_text in option_help().items():
            parser.add_argument(f"--{name}", help=help_text)

    def run(self, **options: Any) -> None:
        if (analysis := ANALYSES.get(options["kind"].lower())) is None:
            raise Refusal(
                f"There is no report {quoted(options['kind'])}. The reports are: {', '.join(ANALYSES)}."
            )
        if foreign := [
            name for name in option_help().keys() - {one.name for one in analysis.options} if options[name]
        ]:
            raise Refusal(f"--{foreign[0]} is not an option of the {analysis.kind} report.")
        study, given = find_study(options["slug"]), options | {"version": None}
        versions = study_versions(study)
        if options["game"]:
            given["game"] = id_of_named(study.games.all(), options["game"], "game")
            versions = versions.filter(game=given["game"])
        if names := options["rule_version"]:
            given["version"] = ids_of_versions(versions, names)
        selection = SelectionForm(study, analysis, given).selection()
        computed = compute_figures(study, analysis, selection)
        for option in (one for one in analysis.options if one.name in selection):
            choices = option.choices_in(computed.figures) if option.choices_in else option.choices
            if (asked := selection[option.name]) not in choices:
                if not (meant := [one for one in choices if spelling(one) == spelling(asked)]):
                    raise Refusal(
                        f"--{option.name} must be one of: {', '.join(choices) or '(there is none)'}."
                    )
                selection[option.name] = meant[0]
                computed = compute_figures(study, analysis, selection)
        if options["json"]:
            self.write_json(as_json(computed))
            return
        dashboard = present(analysis, computed)
        self.stdout.write(f"{study.name}: {analysis.question}")
        if dashboard.counts:
            self.stdout.write(", ".join(f"{count:,} {name}" for name, count in dashboard.counts))
        for caution in dashboard.cautions:
            self.stdout.write(caution)
        for panel in dashboard.panels:
            self.stdout.write(f"\n{panel.question}")
            for text in filter(None, (panel.answer, panel.basis, panel.definition)):
                self.stdout.write(f"  {text}")
