"""The limits of a blind test. docs/reference/blind-tests.md lists them for users."""

from backtalk.limits import MB

FILE_BYTES = 50 * MB
VERSION_BYTES = 100 * MB
FILES = 20
GROUPS = 200
ROLES = 300
WORDS = 2_000
"""Characters of a rules question, and of the request for confidentiality."""

# For one group.
GAMES = 300
RESPONSES = 2_000
QUESTIONS = 500
AGREEMENTS = 500
PEOPLE = 20
"""At one table."""
PHOTO_BYTES = 400_000
ACTS_AN_HOUR = 600
DOWNLOAD_ACTS = 5

RETURN_BYTES = 10 * MB
RETURN_ENTRIES = 4_000
