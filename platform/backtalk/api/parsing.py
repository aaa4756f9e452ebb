"""Reading a request's JSON, within the limits."""

import io
from collections.abc import Mapping
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from backtalk import limits


class BoundedJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(limits.REQUEST_BYTES + 1)
        if len(body) > limits.REQUEST_BYTES:
            raise RequestDataTooBig
        try:
            return super().parse(io.BytesIO(limits.bounded_json(body)), media_type, parser_context)
        except RecursionError:
            raise ParseError(f"The JSON is nested more than {limits.JSON_DEPTH} levels deep.") from None
