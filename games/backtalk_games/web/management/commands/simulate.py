import argparse
import os
from typing import Any

from backtalk.management.base import BacktalkCommand
from backtalk.refusal import Refusal
from backtalk_games.registry import engines
from backtalk_games.settings import SettingsError
from backtalk_games.simulation import read_lineup, simulate

TURNS_SHOWN = (1, 5, 10, 15, 20, 25, 50, 100)


class Command(BacktalkCommand):
    help = "Let bots play a game many times, and sum the games up. The same seed gives the same games."
    needs_database = False

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("game", metavar="GAME", help=", ".join(engines()))
        parser.add_argument("--games", type=int, required=True, metavar="N")
        parser.add_argument("--seed", type=int, required=True, metavar="S")
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a parameter")
        parser.add_argument("--bots", metavar="NAME", help="one bot for all players, or NAME,NAME for each")
        parser.add_argument("--json", action="store_true")

    def run(self, **options: Any) -> None:
        try:
            lineup = read_lineup(options["game"], options["set"], options["bots"])
            summary = simulate(lineup, options["games"], options["seed"], os.cpu_count() or 1)
        except SettingsError as error:
            raise Refusal(str(error) + "".join(f" (--set {key})" for key in error.keys)) from None
        if options["json"]:
            self.write_json(summary)
            return
        games, write = summary["games"], self.stdout.write
        write(
            f"{lineup.engine.info.title}: {games:,} simulated games, {summary['turns']:,} turns, "
            f"{summary['seconds']:.1f} s."
        )
        for (player, wins), bot in zip(summary["wins_by_position"].items(), lineup.bots, strict=True):
            write(f"Player {player} ({bot}) won {wins:,} ({wins / games:.1%}).")
        for name, mean in summary["means"].items():
            write(f"Mean {name.replace('_', ' ')}: {mean:.2f}")
        for name, points in summary["per_turn"].items():
            shown = [f"{turn}: {points[turn - 1]:.2f}" for turn in TURNS_SHOWN if turn <= len(points)]
            write(f"{name.replace('_', ' ').capitalize()} by turn, {', '.join(shown)}")
