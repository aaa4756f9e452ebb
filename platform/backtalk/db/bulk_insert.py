"""Inserting many rows at a fraction of the cost of `bulk_create`, which writes SQL for each value."""

from collections.abc import Iterable, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model

from backtalk.db.cached_sql import Statement

M = TypeVar("M", bound=Model)

_CONVERTED = ("JSONField", "DateTimeField", "DateField", "UUIDField", "BinaryField", "DurationField")


@cache
def own_fields(model: type[Model]) -> tuple[str, ...]:
    """All but the id."""
    return tuple(field.attname for field in model._meta.concrete_fields if not field.primary_key)


def insertion(row: Model) -> Statement:
    """For one row that goes with other statements."""
    model, names = type(row), own_fields(type(row))
    return Statement(_statement(model, names), prepare_rows(model, names, [attrgetter(*names)(row)])[0])


def insert(model: type[M], rows: Iterable[M]) -> None:
    """The instances do not learn their ids."""
    insert_rows(model, own_fields(model), map(attrgetter(*own_fields(model)), rows))


def insert_rows(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], alias: str = DEFAULT_DB_ALIAS
) -> None:
    """Each row has a value for each of the named fields. Defaults are not filled in."""
    insert_prepared(model, names, prepare_rows(model, names, rows, alias), alias)


def prepare_rows(
    model: type[Model], names: Sequence[str], rows: Iterable[Sequence[Any]], alias: str = DEFAULT_DB_ALIAS
) -> list[list[Any]]:
    """The values as the database takes them. It is half of the work, and needs no transaction."""
    prepared, database = [list(row) for row in rows], connections[alias]
    for at, field in _layout(model, tuple(names))[1]:
        empty = None
        for row in prepared:
            if row[at] == {}:
                row[at] = empty = empty or field.get_db_prep_value({}, database, prepared=True)
            elif row[at] is not None or not field.null:
                row[at] = field.get_db_prep_value(row[at], database, prepared=True)
    return prepared


def insert_prepared(
    model: type[Model], names: Sequence[str], prepared: list[list[Any]], alias: str = DEFAULT_DB_ALIAS
) -> None:
    if not prepared:
        return
    database, target = connections[alias], _layout(model, tuple(names))[0]
    statement = _statement(model, tuple(names))
    with database.cursor() as cursor, database.wrap_database_errors:
        if len(prepared) == 1:
            cursor.execute(statement, prepared[0])
        elif database.vendor == "postgresql":
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in prepared:
                    copy.write_row(row)
        else:
            cursor.executemany(statement, prepared)


def refresh_statistics() -> None:
    """After many rows: PostgreSQL would plan for the tables as they were, until it next looks by itself."""
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql":
        tables = database.introspection.django_table_names()
        with database.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(map(database.ops.quote_name, sorted(tables)))}")


def _statement(model: type[Model], names: tuple[str, ...]) -> str:
    return f"INSERT INTO {_layout(model, names)[0]} VALUES ({', '.join(['%s'] * len(names))})"


@cache
def _layout(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[tuple[int, "Field[Any, Any]"]]]:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    converted = [(at, field) for at, field in enumerate(fields) if field.get_internal_type() in _CONVERTED]
    return f'"{model._meta.db_table}" ({columns})', converted
