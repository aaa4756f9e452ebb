"""A rule version of Micro Combat."""

from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from backtalk_games.contract import Parameters, bounded
from backtalk_games.mechanics import Mechanic, MechanicError
from backtalk_games.mechanics.reading import read_mechanic
from backtalk_games.micro_combat.damage import MAX_HP, damage_of

MAX_FACES = 100  # Each is a button when predicting or entering a roll.


class CombatParameters(Parameters):
    players: int = bounded(2, 2, 2, "Player 1 strikes first.")
    hp: int = Field(default=21, ge=1, le=MAX_HP, title="HP", description="Each player's starting health.")
    faces: str = Field(
        default="1-6", max_length=1_000, description="The damage on the faces, such as 1-6, 2d6 or 0 x3, 5."
    )
    mechanic: str = Field(
        default="die",
        max_length=200,
        description="How they are drawn: die, deck, 2 copies, 1 reshuffle card or belt of 2. "
        "They can be combined, as in “2 copies, belt of 2”.",
    )
    second_faces: str = Field(default="", max_length=1_000, description="Player 2's faces, if they differ.")
    second_mechanic: str = Field(
        default="", max_length=200, description="Player 2's mechanic, if it differs."
    )
    physical: bool = Field(default=False, description="Use real dice or cards, and enter what came up.")
    predict: bool = Field(default=False, description="Players predict each of their draws before making it.")

    def as_typed(self, player: int) -> tuple[str, str]:
        """The player's faces and mechanic."""
        if player == 1:
            return self.faces, self.mechanic
        return self.second_faces.strip() or self.faces, self.second_mechanic.strip() or self.mechanic

    @cached_property
    def mechanics(self) -> dict[int, Mechanic]:
        return {player: read_mechanic(*self.as_typed(player)) for player in (1, 2)}

    @model_validator(mode="after")
    def both_can_win(self) -> Self:
        try:
            for mechanic in self.mechanics.values():
                damage_of(mechanic, self.hp)
                if len(mechanic.faces) > MAX_FACES:
                    raise MechanicError(f"A player can have at most {MAX_FACES} different faces")
        except MechanicError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return self
