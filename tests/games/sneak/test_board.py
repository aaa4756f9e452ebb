from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import label

from backtalk_games.match import Match
from backtalk_games.sneak.board import Board, coordinates
from backtalk_games.sneak.engine import Sneak
from backtalk_games.sneak.layout import draw_doors, draw_indoors
from backtalk_games.sneak.parameters import SneakParameters
from backtalk_games.sneak.tells import Tells


def test_walls_block_all_but_the_door_and_corners_may_be_cut():
    board = Board(5, ["b2", "c3"], [("a2", "b2")])
    assert board.steps["b2"] == ["a2", "c3"]
    assert board.steps["b3"] == ["b4", "a3", "c4", "c2", "a2", "a4"]
    assert board.distance("d3", "c3") == 5


def test_ties_between_shortest_paths_follow_the_order_of_neighbours():
    steps = [Board(5, [], []).step_toward(square, "c3") for square in ("e3", "e4", "b5", "a1")]
    assert steps == ["d3", "d3", "c4", "b2"]


def breadth_first(board, destination):
    """The rulebook's search, square by square: the next square from each, in the order met."""
    doors = [set(door) for door in board.doors]
    route, queue = {destination: destination}, [destination]
    for square in queue:
        for other in board.around[square]:
            same_ground = (square in board.indoors) == (other in board.indoors)
            if other not in route and (same_ground or {square, other} in doors):
                route[other] = square
                queue.append(other)
    return route


def random_board(seed):
    rng = Random(seed)
    size = rng.randint(5, 11)
    indoors = draw_indoors(size, rng.randint(1, 5), rng.randint(0, 1), rng)
    return Board(size, indoors, draw_doors(indoors, size, rng.randint(1, 4), rng)), rng


@pytest.mark.parametrize("seed", range(12))
def test_routes_are_those_of_a_breadth_first_search(seed):
    board, rng = random_board(seed)
    for end in rng.sample(board.squares, 12):
        route, some = breadth_first(board, end), rng.sample(board.squares, 6)
        assert {square: board.step_toward(square, end) for square in board.squares} == route
        assert board.nearest(end, some) == next(square for square in route if square in some)


@pytest.mark.parametrize("seed", range(6))
def test_a_tell_is_a_move_that_leaves_no_possible_destination(seed):
    board, rng = random_board(seed)
    routes = [breadth_first(board, square) for square in board.squares]
    square, possible, expected = "a1", routes, 0
    tells = Tells(board, {"Red": square})
    for _ in range(300):
        to = rng.choice(possible)[square] if rng.random() < 0.7 else rng.choice(board.steps[square])
        left = [route for route in possible if route[square] == to]
        expected += not left
        possible, square = left if left and to != square else routes, to
        tells.watch([{"seat": "Red", "to": to}])
        assert tells.counts["Red"] == expected


def test_halls_join_each_ordered_pair_of_centres():
    class Centres(Random):
        draws = iter([0, 0, 2, 3])

        def randrange(self, size):
            return next(self.draws)

    assert draw_indoors(5, 2, 0, Centres()) == {"a1", "b1", "c1", "c2", "c3", "c4", "b4", "a4", "a3", "a2"}


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.integers(0, 2**128), st.integers(5, 15), st.integers(1, 8), st.integers(0, 3), st.sampled_from([5, 20])
)
def test_every_set_up_follows_the_rules(seed, size, rooms, radius, starts):
    rules = SneakParameters(players=4, board_size=size, rooms=rooms, room_radius=radius, start_squares=starts)
    state = Match(Sneak, rules, seed).game.state
    assert len(breadth_first(state.board, state.exit)) == size * size

    outdoors = np.ones((size, size))
    for square in state.board.indoors:
        outdoors[coordinates(square)] = 0
    regions, count = label(outdoors, np.ones((3, 3)))
    assert sorted(regions[coordinates(outside)] for outside, _ in state.board.doors) == [*range(1, count + 1)]

    assert {0, size - 1} & set(coordinates(state.exit))
    assert len({tuple(axis < size / 2 for axis in coordinates(gun)) for gun in state.loose_guns}) == 4
    assert not {c.square for c in state.living} & {state.exit, *state.loose_guns}
    assert state.holders[0].square not in {c.square for c in state.players.values()}
