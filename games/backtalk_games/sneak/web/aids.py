"""Aids for play on a physical board, which aids.html shows. They are made from the public view."""

from backtalk_games.events import Json
from backtalk_games.sneak.board import grid, square_at


def aids(view: Json) -> Json:
    return {"blueprint": blueprint(view), "counts": piece_counts(view), "set_up": set_up_list(view)}


def blueprint(view: Json) -> list[list[Json]]:
    """The rows of a view's board from north to south, each square with its ground and its edges."""
    board = view["board"]
    size, around = board["size"], grid(board["size"])
    edges: dict[str, dict[str, str]] = {square: {} for square in around}
    for piece in ("wall", "door"):
        for outside, inside in board[f"{piece}s"]:
            edges[outside][around[outside][inside]] = edges[inside][around[inside][outside]] = piece
    rows = [[square_at(column, row) for column in range(size)] for row in reversed(range(size))]
    return [
        [
            {
                "square": square,
                "ground": "floor" if square in board["indoors"] else "grass",
                "edges": edges[square],
            }
            for square in row
        ]
        for row in rows
    ]


def piece_counts(view: Json) -> dict[str, int]:
    """A piece covers one edge between two squares. The rim of the board needs none."""
    return {"walls": len(view["board"]["walls"]), "doors": len(view["board"]["doors"])}


def set_up_list(view: Json) -> list[str]:
    """What to put where, to make a physical board match the view."""
    return [
        *(f"Door between {outside} and {inside}" for outside, inside in view["board"]["doors"]),
        f"Exit on {view['exit']}",
        *(f"Gun on {square}" for square in view["guns"]),
        *(_place(character) for character in view["characters"]),
    ]


def _place(character: Json) -> str:
    state = ", lying down" if not character["alive"] else ", with a gun" if character["armed"] else ""
    return f"{character['title']} {character['name']} on {character['square']}{state}"
