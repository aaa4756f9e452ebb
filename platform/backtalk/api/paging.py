"""Lists, a page at a time."""

from typing import Any

from django.core.paginator import Paginator
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request

from backtalk import limits


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = limits.PAGE_ROWS


class CountedPages(Pages):
    """For a view with `known_count`, which gives the list's length, or None to have it counted."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any] | None:
        self.count: int | None = view.known_count()
        return super().paginate_queryset(queryset, request, view)

    def django_paginator_class(self, rows: Any, size: int) -> "Paginator[Any]":  # type: ignore[override]
        paginator = Paginator(rows, size)
        if self.count is not None:
            paginator.count = self.count
        return paginator
