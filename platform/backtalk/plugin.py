"""The platform's own tabs and chores."""

from backtalk.db.compacting import compact_if_due
from backtalk.members.access import Right
from backtalk.pages.searched_notes import notes
from backtalk.participants.news import recent_withdrawals, waiting_words
from backtalk.plugins import Plugin, Searcher, Section, Tab, participant_withdrawing
from backtalk.tables import consent, former_names, jobs  # noqa: F401
from backtalk.tables.formats.results.memory import forget_person

participant_withdrawing.connect(forget_person)

PLUGIN = Plugin(
    tabs=[
        Tab("Home", "study", 0, Section.HOME),
        Tab("Sessions", "sessions", 1, Section.SESSIONS),
        Tab("Search", "search", 2, Section.SESSIONS),
        Tab("Import", "data", 3, Section.SESSIONS, right=Right.DESIGN),
        Tab("Export", "export", 40, Section.SHARE, right=Right.RESEARCH),
        Tab("Games and versions", "games", 41, Section.SETTINGS),
        Tab("People", "participants", 44, Section.SETTINGS),
        Tab("Consent", "consent", 45, Section.SETTINGS),
        Tab("Members", "members", 48, Section.SETTINGS),
        Tab("This study", "study-settings", 49, Section.SETTINGS, right=Right.ADMINISTER),
    ],
    searchers=[Searcher("Notes", notes)],
    news=[recent_withdrawals, waiting_words],
    sweepers=[compact_if_due],
)
