"""A state, an event or a pattern of them in plain words, as pages show it."""

from backtalk_games.sketches.search.patterns import ANYTHING, OUTCOME, SCORE, Term, term_of

_SIDES = {"win": "win", "lose": "loss"}


def _words(term: Term) -> str:
    if term.name == ANYTHING:
        return "…"
    if term.name.startswith('"'):
        return term.name[1:-1].replace('\\"', '"')
    return " ".join(filter(None, [term.name.replace("_", " "), *map(_words, term.arguments)]))


def _outcome(term: Term) -> str:
    side = _SIDES.get(term.name)
    texts = term.arguments if side else (term,)
    if all(one.name == ANYTHING for one in texts):
        return f"a {side}" if side else "an outcome"
    return f"the {side or 'outcome'} “{' '.join(map(_words, texts))}”"


def _own_name(term: Term) -> str:
    """For a term that means the same in every sketch; empty for one of the sketch's own."""
    if str(term.kind) == OUTCOME:
        return _outcome(term.arguments[0])
    if str(term.kind) == SCORE:
        return "the score" if term == term.kind else f"a score of {_words(term.arguments[0])}"
    return "anything" if term.name == ANYTHING else ""


def label(text: str) -> str:
    """`at(_,far_bank)` is "at … far bank". A whole kind, such as `mine(_)`, goes by its name alone."""
    term = term_of(text)
    return _own_name(term) or _words(Term(term.name) if term.name and term == term.kind else term)


def phrase(text: str) -> str:
    """For a sentence, in which the sketch's own words stand in quotes."""
    return _own_name(term_of(text)) or f"“{label(text)}”"
