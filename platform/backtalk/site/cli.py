"""The `backtalk` command."""

import atexit
import errno
import gc
import io
import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class


def _overview() -> str:
    """Backtalk's own commands. Django's work too, and `help --commands` lists them."""
    django.setup()
    own = {name: app for name, app in get_commands().items() if app.startswith("backtalk")}
    lines = [
        f"  {name:<15} {load_command_class(own[name], name).help}"
        for name in sorted(own, key=lambda name: (name != "serve", name))
    ]
    return "\n".join(["Backtalk's commands. Add --help to one for its options.", "", *lines])


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(
            stream, io.TextIOWrapper
        ):  # Windows would write to a file or a pipe in its own code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run()
        sys.stdout.flush()
    except OSError as error:
        # Whoever was reading, such as `head`, has had enough. Windows calls that an invalid argument.
        if not (isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and not error.filename)):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _run() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "backtalk.site.settings"
    if sys.argv[1:] in (["--version"], ["version"]):
        print(version("backtalk"))
        return
    atexit.register(gc.freeze)  # The last collection would only delay the end.
    try:
        import backtalk.site.settings  # noqa: F401  (so that a bad setting is reported as one)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    else:
        execute_from_command_line(sys.argv)
