"""A random board: its rooms, halls, doors, guns and exit."""

from random import Random

from backtalk_games.events import Json
from backtalk_games.sneak.board import Door, grid, square_at, thresholds
from backtalk_games.sneak.parameters import SneakParameters


def draw_layout(parameters: SneakParameters, rng: Random) -> Json:
    size = parameters.board_size
    indoors = draw_indoors(size, parameters.rooms, parameters.room_radius, rng)
    doors = draw_doors(indoors, size, parameters.doors_per_region, rng)
    side = min(parameters.gun_block, size // 2)
    low, high = range(side), range(size - side, size)
    corners = [(low, low), (high, high), (low, high), (high, low)]
    guns = [rng.choice(block(columns, rows, size)) for columns, rows in corners]
    border = [square for square, around in grid(size).items() if len(around) < 8]
    return {
        "size": size,
        "indoors": sorted(indoors),
        "doors": [list(door) for door in doors],
        "guns": guns[: parameters.guns],
        "exit": rng.choice(border),
    }


def block(columns: range, rows: range, size: int) -> list[str]:
    """The squares of a rectangle that lie on the board."""
    return [square_at(c, r) for r in rows if 0 <= r < size for c in columns if 0 <= c < size]


def draw_indoors(size: int, rooms: int, radius: int, rng: Random) -> frozenset[str]:
    centres = [(rng.randrange(size), rng.randrange(size)) for _ in range(rooms)]
    indoors: list[str] = []
    for column, row in centres:
        indoors += block(
            range(column - radius, column + radius + 1), range(row - radius, row + radius + 1), size
        )
        for to_column, to_row in centres:
            indoors += (square_at(c, row) for c in range(min(column, to_column), max(column, to_column) + 1))
            indoors += (square_at(to_column, r) for r in range(min(row, to_row), max(row, to_row) + 1))
    return frozenset(indoors)


def outdoor_regions(indoors: frozenset[str], size: int) -> list[list[str]]:
    around, seen, regions = grid(size), set(indoors), []
    for first in around:
        if first not in seen:
            seen.add(first)
            region = [first]
            for square in region:
                for other in around[square]:
                    if other not in seen:
                        seen.add(other)
                        region.append(other)
            regions.append(region)
    return regions


def draw_doors(indoors: frozenset[str], size: int, per_region: int, rng: Random) -> list[Door]:
    doors = []
    for region in outdoor_regions(indoors, size):
        beyond: dict[str, list[str]] = {}
        for outside, inside in thresholds(region, indoors, size):
            beyond.setdefault(outside, []).append(inside)
        for outside in rng.sample(list(beyond), min(per_region, len(beyond))):
            doors.append((outside, rng.choice(beyond[outside])))
    return doors
