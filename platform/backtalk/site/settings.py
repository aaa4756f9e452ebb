"""Django settings. Everything that a user may change comes from the environment: see docs/reference/running.md."""

import gc
import os
import sqlite3
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
import django_stubs_ext
import tzlocal
from django.core.exceptions import ImproperlyConfigured

from backtalk import limits
from backtalk.site.home import open_home

# Modules and logs are many objects and no garbage, which the collector would go through again and again.
gc.set_threshold(50_000)
django_stubs_ext.monkeypatch()  # Lets annotations such as ModelForm[Study] run.

BACKTALK_HOME, SECRET_KEY = open_home()
BACKTALK_URL = os.environ.get("BACKTALK_URL", "").rstrip("/")
BACKTALK_ADDRESSES: list[str] = []
"""Those of this machine, among which a host may pick the one for links. `serve --lan` fills it in."""

_url = urlsplit(BACKTALK_URL)
if BACKTALK_URL and (_url.scheme not in ("http", "https") or not _url.hostname or _url.path):
    raise ImproperlyConfigured(
        f"BACKTALK_URL is “{BACKTALK_URL}”. It must be an address with no path, such as https://example.org."
    )

DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_url.hostname])]
CSRF_TRUSTED_ORIGINS = [BACKTALK_URL] if BACKTALK_URL else []

BEHIND_HTTPS = _url.scheme == "https"
BACKTALK_PROXY = os.environ.get("BACKTALK_PROXY") or ("127.0.0.1" if BEHIND_HTTPS else "")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_HTTPS
SECURE_SSL_HOST = _url.netloc or None
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if BEHIND_HTTPS else 0
# HSTS for subdomains and browsers' preload lists binds other sites too, so it is for the domain's owner to set.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
SESSION_COOKIE_NAME = "backtalk_login"
CSRF_COOKIE_NAME = "backtalk_csrf"

INSTALLED_APPS = [
    "backtalk.site",
    "backtalk_analytics.solver",
    "backtalk_analytics.experiments",
    "backtalk_analytics.comparison",
    "backtalk_analytics.example",
    "backtalk_analytics.overview",
    "backtalk_analytics.problems",
    "backtalk_analytics.lab",
    "backtalk_analytics.sharing",
    "backtalk_analytics",
    "backtalk_surveys.blind",
    "backtalk_surveys",
    "backtalk_games.zone_of_gates.web",
    "backtalk_games.sketches.web",
    "backtalk_games.web",
    "backtalk.recording",
    "backtalk.live",
    "backtalk",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "backtalk.site.middleware.guard_responses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "backtalk.pages.once.ActOnce",
]

ROOT_URLCONF = "backtalk.site.urls"
MESSAGE_TAGS = {26: "secret"}
FORM_RENDERER = "backtalk.pages.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.static", "django.contrib.humanize.templatetags.humanize"],
        },
    }
]


def _database() -> dict[str, Any]:
    config: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(BACKTALK_HOME / "backtalk.sqlite3"),
    }
    if url := os.environ.get("DATABASE_URL"):
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError as error:
            raise ImproperlyConfigured(
                "DATABASE_URL cannot be read. It looks like postgres://user:password@host:5432/name."
            ) from error
    if config["ENGINE"].endswith("sqlite3"):
        # Before 3.51.3, SQLite can corrupt a WAL database that several processes write to.
        journal = "WAL" if sqlite3.sqlite_version_info >= (3, 51, 3) else "DELETE"
        config["OPTIONS"] = {
            # A deferred transaction that turns to writing fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            # Without secure_delete, what a withdrawal erases would stay readable in the file.
            "init_command": f"PRAGMA journal_mode={journal}; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;",
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = os.environ.get("CELERY_BROKER_URL") or "memory://"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "studies"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en-gb"
try:
    TIME_ZONE = ZoneInfo(os.environ.get("BACKTALK_TIME_ZONE") or tzlocal.get_localzone_name() or "UTC").key
except (KeyError, ValueError, OSError) as error:
    raise ImproperlyConfigured(
        "The time zone is not known. Set BACKTALK_TIME_ZONE to a name such as Europe/Berlin."
    ) from error

STATIC_URL = "/static/"
STATICFILES_DIRS = [("plotly", str(files("plotly") / "package_data"))]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "backtalk.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["backtalk.api.parsing.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "backtalk.api.paging.Pages",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "backtalk.api.errors.explain",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "Backtalk API",
    "DESCRIPTION": "Make a token on your account page, and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": r"/api/v1(/studies/\{study\}(?=/.))?",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {"SessionStatus": "backtalk.models.sessions.STATUSES"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "uvicorn": {"level": "ERROR"},
    },
}
