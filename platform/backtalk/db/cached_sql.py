"""Queries whose SQL is written once. Django takes longer to write a small query than the database to run it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, NamedTuple, TypeVar, cast

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class _Slot:
    place: int


class Prepared(Generic[M]):
    """For the queries of every append. `build` gets a stand-in for each value, which is a number or text.

    Its query may select related rows one step away, by keys that are never null.
    """

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self.build = build
        self.query: _Query[M] | None = None

    def __call__(self, *values: int | str) -> list[M]:
        return at_once(self.given(*values))[0]

    def given(self, *values: int | str) -> "Statement":
        if self.query is None:
            slots = [RawSQL("%s", [_Slot(place)]) for place in range(len(values))]
            self.query = _Query(self.build(*slots))
        parameters = [values[one.place] if isinstance(one, _Slot) else one for one in self.query.parameters]
        return Statement(self.query.sql, parameters, self.query.read)


class Statement(NamedTuple):
    sql: str
    parameters: Sequence[Any]
    read: Callable[[list[Any]], list[Any]] | None = None
    """For one that gives rows."""


def at_once(*statements: Statement) -> list[list[Any]]:
    """In order, with the rows of each. PostgreSQL gets them in one round trip; each still sees the latest commit."""
    database = connections[DEFAULT_DB_ALIAS]
    found: list[list[Any]] = []
    # Only statements whose values are bound here can be joined.
    joined = not getattr(database.features, "uses_server_side_binding", True)
    with database.cursor() as cursor:
        if joined:
            values = [value for one in statements for value in one.parameters]
            cursor.execute("; ".join(one.sql for one in statements), values)
        for one in statements:
            if not joined:
                cursor.execute(one.sql, one.parameters)
            elif found:
                cursor.nextset()
            found.append(one.read(cursor.fetchall()) if one.read and cursor.rowcount else [])
    return found


class _Query(Generic[M]):
    def __init__(self, rows: QuerySet[M]) -> None:
        self.compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        self.model, (self.sql, self.parameters) = rows.model, self.compiler.as_sql()
        self.converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        # The columns of related rows follow the model's own, in the order of its fields.
        joined = rows.query.select_related if isinstance(rows.query.select_related, dict) else {}
        self.related = [field for field in self.model._meta.fields if field.name in joined]

    def read(self, rows: list[Any]) -> list[M]:
        found = []
        for columns in map(iter, self.compiler.apply_converters(rows, self.converters)):
            found.append(_instance(self.model, columns))
            for field in self.related:
                setattr(found[-1], field.name, _instance(cast(type[Model], field.related_model), columns))
        return found


def _instance(model: type[M], columns: Iterator[Any]) -> M:
    return model.from_db(DEFAULT_DB_ALIAS, (), list(islice(columns, len(model._meta.concrete_fields))))
