"""Every number in the rules of Sneak."""

from typing import Self

from pydantic import Field, model_validator

from backtalk_games.contract import Parameters, bounded


class SneakParameters(Parameters):
    players: int = bounded(2, 0, 4, "0 is for a simulation of NPCs alone. A game needs two or more.")
    characters: int = bounded(10, 3, 10, "Characters, the players' included.")
    max_turns: int = bounded(100, 1, 1000, "The turn after which the game is a draw.")

    board_size: int = bounded(9, 5, 15, "Squares along each side of the board.")
    rooms: int = bounded(3, 1, 8, "Room centres drawn.")
    room_radius: int = bounded(1, 0, 3, "How far a room extends from its centre.")
    doors_per_region: int = bounded(1, 1, 4, "Doors into each outdoor region.")
    guns: int = bounded(4, 0, 4, "Corner blocks that hold a gun.")
    gun_block: int = bounded(4, 1, 7, "How wide a corner block is, up to half the board.")
    start_squares: int = bounded(6, 1, 20, "Distinct squares on which characters may start.")

    poison_doses: int = bounded(1, 0, 5, "Times that each player may poison.")
    poison_min_turns: int = bounded(3, 1, 20, "The fewest turns that poison takes to kill.")
    poison_max_turns: int = bounded(5, 1, 20, "The most turns that poison takes to kill.")

    restlessness_bonus: float = bounded(
        0.15, 0, 1, "Added to each NPC's own random chance of moving on. Higher is more restless."
    )
    restlessness_cap: float = bounded(0.85, 0, 1, "The highest chance that an NPC moves on.")
    idle_start_chance: float = bounded(
        0.15, 0, 1, "The chance that an NPC's first destination is its own square."
    )

    shortlist_size: int = bounded(3, 1, 9, "The most suspects on a shortlist.")
    shortlist_decoy_chance: float = bounded(
        0, 0, 1, "The chance of asking for shortlists in a turn with no death or result."
    )
    tracker: bool = Field(default=False, description="Players may note suspects at any time.")
    facing: bool = Field(default=False, description="Pieces face their last move.")
    sync_every: int = bounded(0, 0, 50, "Turns between checks of a physical board; 0 is never.")

    bugs: bool = Field(default=False, description="Players may bug a character on their square.")
    bugs_per_player: int = bounded(1, 1, 5, "Times that each player may plant a bug.")

    meetings: bool = Field(default=False, description="NPCs meet near the trailing player when news is slow.")
    meeting_window: int = bounded(4, 1, 20, "How many recent turns decide whether dialogs are too few.")
    meeting_dialogs: float = bounded(1.5, 0, 45, "NPCs meet when dialogs per turn fall below this.")
    meeting_gap: int = bounded(3, 1, 10, "NPCs meet when a player is this many characters behind.")
    meeting_size: int = bounded(3, 1, 9, "The most NPCs at a meeting.")
    meeting_radius: int = bounded(4, 1, 30, "Steps from the trailing player that count as near.")
    meeting_turns: int = bounded(6, 1, 50, "The most turns that a meeting lasts.")
    meeting_pause: int = bounded(5, 0, 50, "Turns from a meeting's end to the next call.")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.players == 1:
            raise ValueError("players must be 2 to 4, or 0 in a simulation: a lone player has already won")
        if self.characters <= self.players:
            raise ValueError("characters must exceed players, so that an NPC can hold the plans")
        if self.start_squares <= self.players:
            raise ValueError("start_squares must exceed players, so that the plans can start away from them")
        if self.poison_min_turns > self.poison_max_turns:
            raise ValueError("poison_min_turns must not exceed poison_max_turns")
        return self
