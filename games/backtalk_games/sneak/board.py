"""The board: squares, walls, doors and shortest paths. A square is its name, and a1 is south-west."""

from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, reduce
from operator import or_
from string import ascii_lowercase

from backtalk_games.events import Json

# The order settles which of several shortest paths an NPC takes. The first four are orthogonal.
DIRECTIONS = {
    "east": (1, 0),
    "north": (0, 1),
    "west": (-1, 0),
    "south": (0, -1),
    "north-east": (1, 1),
    "south-east": (1, -1),
    "south-west": (-1, -1),
    "north-west": (-1, 1),
}
ORTHOGONAL = tuple(DIRECTIONS)[:4]

Door = tuple[str, str]  # The outdoor square, then the indoor one.


@cache
def square_at(column: int, row: int) -> str:
    return f"{ascii_lowercase[column]}{row + 1}"


def coordinates(square: str) -> tuple[int, int]:
    """Column and row, both from 0."""
    return ascii_lowercase.index(square[0]), int(square[1:]) - 1


@cache
def grid(size: int) -> dict[str, dict[str, str]]:
    """For each square, the squares around it and their directions, with no regard to walls."""
    return {
        square_at(column, row): {
            square_at(column + east, row + north): direction
            for direction, (east, north) in DIRECTIONS.items()
            if 0 <= column + east < size and 0 <= row + north < size
        }
        for row in range(size)
        for column in range(size)
    }


@cache
def square_bits(size: int) -> dict[str, int]:
    """A bit for each square. A spare bit ends each row, so that a shift cannot wrap round the board."""
    return {square_at(c, r): 1 << (r * (size + 1) + c) for r in range(size) for c in range(size)}


@cache
def _neighbourhoods(size: int) -> dict[str, int]:
    bits = square_bits(size)
    return {square: sum(bits[other] for other in others) for square, others in grid(size).items()}


@lru_cache(maxsize=20_000)
def _neighbours_among(size: int, square: str, squares: int) -> list[str]:
    return [other for other in grid(size)[square] if square_bits(size)[other] & squares]


class Board:
    """A route is the one that a breadth-first search from its destination would find.

    That is the shortest path on which, walking back from the destination, every step takes the first
    direction that it can. So routes need only distances. Those come a ring at a time, with a set of
    squares held as the bits of one integer, which is several times faster than a search square by square.
    """

    def __init__(self, size: int, indoors: Iterable[str], doors: Iterable[Door]) -> None:
        self.size = size
        self.around = grid(size)
        self.squares = list(self.around)
        self.indoors = frozenset(indoors)
        self.doors = list(doors)
        self.bits = square_bits(size)
        inside = self._set_of(self.indoors)
        outside = sum(self.bits.values()) - inside
        self._grounds = (inside, outside)
        self._doorways = [self._set_of(door) for door in self.doors]
        self._widened: dict[int, int] = {}
        self.steps = {
            square: _neighbours_among(size, square, near & (inside if square in self.indoors else outside))
            for square, near in _neighbourhoods(size).items()
        }
        for door in self.doors:
            for square in door:
                self.steps[square] = _neighbours_among(size, square, self.within_a_step(self.bits[square]))
        self._next_steps: dict[tuple[str, str], str] = {}

    def _set_of(self, squares: Iterable[str]) -> int:
        return reduce(or_, map(self.bits.__getitem__, squares), 0)

    def within_a_step(self, squares: int) -> int:
        if known := self._widened.get(squares):
            return known
        reached, row = 0, self.size + 1
        for ground in self._grounds:
            if some := squares & ground:
                some |= some << 1 | some >> 1
                reached |= (some | some << row | some >> row) & ground
        for doorway in self._doorways:
            if squares & doorway:
                reached |= doorway
        self._widened[squares] = reached
        return reached

    def _rings(self, centre: int, until: int) -> list[int]:
        """The squares within 0, 1, 2… steps of the centre, as far as the nearest one in `until`."""
        rings = [centre]
        while not centre & until:
            centre = self.within_a_step(centre)
            if centre == rings[-1]:
                raise ValueError("No route leads there.")
            rings.append(centre)
        return rings

    def first_step_into(self, square: str, squares: int) -> str:
        bits = self.bits
        for other in self.steps[square]:
            if bits[other] & squares:
                return other
        return square

    def step_toward(self, square: str, destination: str) -> str:
        """The next square on the way. The destination leads to itself."""
        if square == destination:
            return square
        if known := self._next_steps.get((square, destination)):
            return known
        here = step = destination
        for ring in self._rings(self.bits[square], self.bits[destination])[-2::-1]:
            step, here = here, self.first_step_into(here, ring)
            self._next_steps[here, destination] = step
        return step

    def distance(self, start: str, destination: str) -> int:
        return len(self._rings(self.bits[start], self.bits[destination])) - 1

    def nearest(self, start: str, squares: Iterable[str]) -> str:
        """The one that a breadth-first search from `start` would meet first."""
        for ring in self._rings(self._set_of(squares), self.bits[start])[-2::-1]:
            start = self.first_step_into(start, ring)
        return start

    @cached_property
    def walls(self) -> list[tuple[str, str]]:
        """Each edge between an outdoor and an indoor square that is not a door."""
        return [edge for edge in thresholds(self.squares, self.indoors, self.size) if edge not in self.doors]

    @cached_property
    def layout(self) -> Json:
        return {
            "size": self.size,
            "indoors": [square for square in self.squares if square in self.indoors],
            "doors": [list(door) for door in self.doors],
            "walls": [list(wall) for wall in self.walls],
        }


def board_from(layout: Json) -> Board:
    """The board of a `board` event or a view. A game and its bots share one, and so its routes."""
    return _shared_board(layout["size"], tuple(layout["indoors"]), tuple(map(tuple, layout["doors"])))


_shared_board = lru_cache(maxsize=32)(Board)


def thresholds(squares: Iterable[str], indoors: frozenset[str], size: int) -> list[Door]:
    """The edges from the outdoor ones among these squares to indoor squares."""
    beside = _beside(size)
    return [
        (square, other)
        for square in squares
        if square not in indoors
        for other in beside[square]
        if other in indoors
    ]


@cache
def _beside(size: int) -> dict[str, list[str]]:
    return {
        square: [other for other, direction in around.items() if direction in ORTHOGONAL]
        for square, around in grid(size).items()
    }
