"""Sneak's events as sentences, for timelines and speech."""

from collections.abc import Sequence

from backtalk_games.contract import player_name
from backtalk_games.events import Event, Json, describe_common
from backtalk_games.sneak.reports import says_has_plans
from backtalk_games.sneak.state import TITLES

# Filled in from the event's seat and data.
SENTENCES = {
    "plans_placed": "{seat} starts with the plans.",
    "temperaments": "Each NPC draws how restless it is.",
    "ready": "Player {player} has chosen.",
    "shortlists_asked": "Before this turn is played, every player names their suspects.",
    "shortlist_given": "Player {player} has named their suspects.",
    "tracker_used": "{seat} updates the tracker.",
    "poisoned": "{seat} poisons {target}, who will die in turn {due}.",
    "bug_planted": "{seat} plants a bug on {target}.",
    "shot": "{seat} shoots {target}.",
    "gun_dropped": "{seat} drops the gun on {square}.",
    "gun_taken": "{seat} picks up the gun on {square}.",
    "plans_taken": "{seat} takes the plans from {from}.",
    "sync_asked": "Check the board: where is {character}?",
    "sync_matched": "The board is right: {character} is on {square}.",
    "sync_mismatch": "The board is wrong: {character} is on {square}, not {said}.",
}
CHOICES = {"step": "step to {}", "hold": "hold", "drop": "drop the gun"}


def join_names(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def describe(event: Event) -> str:
    seat, data = event.seat, event.data
    if sentence := SENTENCES.get(event.kind):
        return sentence.format(seat=seat, **data)
    match event.kind:
        case "board":
            guns = f"Guns lie on {join_names(data['guns'])}." if data["guns"] else "There are no guns."
            return f"The exit is on {data['exit']}.\n{guns}"
        case "placed":
            return "\n".join(f"{name} starts on {square}." for name, square in data["pieces"])
        case "briefing":
            return f"{player_name(data['player'])} is {TITLES[seat or '']} {seat}."
        case "destinations":
            return "\n".join(f"{n} heads for {data['squares'][n]}." for n in TITLES if n in data["squares"])
        case "choice":
            action = CHOICES.get(data["kind"], data["kind"] + " {}")
            return f"{seat} chooses to {action.format(data['target'])}."
        case "death":
            return f"{seat} dies of poison." if data["cause"] == "poison" else f"{seat} is shot dead."
        case "reveal" if data.get("player"):
            return f"{seat} was {player_name(data['player'])}."
        case "reveal" if "side" in data:
            return f"{seat} was an NPC." if data["side"] == "npc" else f"{seat} must be a player."
        case "moves":
            return "\n".join(map(_move, data["moves"])) or "Nobody is left to move."
        case "dialogs":
            lines = [f"{join_names(group['seats'])} talk on {group['square']}." for group in data["groups"]]
            return "\n".join(lines) or "Nobody talks."
        case "reports":
            holders = [
                name for name, report in zip(TITLES, data["reports"], strict=False) if says_has_plans(report)
            ]
            word = f"the plans are with {' or '.join(holders)}" if holders else "no word of the plans"
            return f"Known to {join_names(data['seats'])}: {word}."
        case "review":
            return "\n".join(_news(seat, item) for item in data["news"]) or f"{seat} learns nothing."
        case "bug_found":
            return f"{seat} finds a bug on {data['on']}, who has met {join_names(data['met'])}."
        case "meeting_called":
            return f"A meeting near {data['for']} calls {join_names(data['guests'])} to {data['square']}."
        case "meeting_ended":
            return "The meeting lapses." if data["lapsed"] else "The meeting has taken place."
        case "ended":
            outcome = f"{player_name(data['winners'][0])} wins" if data["winners"] else "The game is a draw"
            cast = [f"{player_name(player)} was {name}." for player, name in enumerate(data["cast"], 1)]
            return "\n".join([f"{outcome}: {data['ending']}.", *cast])
    return describe_common(event)


def _move(move: Json) -> str:
    return f"{move['seat']} moves {move['direction']}." if move["direction"] else f"{move['seat']} holds."


def _news(seat: str | None, item: Json) -> str:
    had = "had" if item["has_plans"] else "did not have"
    return f"{seat} learns that {item['seat']} {had} the plans in turn {item['turn']}."
