"""Headers that every page and API answer carries."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

# Plotly and the API docs set inline styles, and Plotly downloads a chart through a blob.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
FRAMED_POLICY = POLICY.replace("frame-ancestors 'none'", "frame-ancestors 'self'")

View = Callable[[HttpRequest], HttpResponse]


def guard_responses(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        framed = response.get("X-Frame-Options") == "SAMEORIGIN"
        response.headers.setdefault("Content-Security-Policy", FRAMED_POLICY if framed else POLICY)
        # A lent phone's Back button must not bring back someone else's secrets.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware
