"""Importing a survey tool's export: all of it or none, and nothing twice."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.text import get_text_list

from backtalk.db import staging
from backtalk.jobs.progress import Progress, part, silent
from backtalk.limits import NAME_CHARACTERS
from backtalk.members import accounts
from backtalk.models import Batch, Role, Study
from backtalk.records import folded
from backtalk.refusal import Refusal, quoted
from backtalk.spelling.flags import FLAGS
from backtalk.spelling.plurals import counted
from backtalk.studies import lock_study, mark_changed
from backtalk.studies.tombstones import Tombstones
from backtalk.tables.cells import checked_text, text_of
from backtalk.tables.dataset import Problems
from backtalk.tables.importing import CHANGED_MEANWHILE
from backtalk.tables.matching import squash
from backtalk_surveys.forms.wording import kind_in_words
from backtalk_surveys.importing.cells import AnswerReader
from backtalk_surveys.importing.export import Export, Tool, Use
from backtalk_surveys.importing.keys import plain
from backtalk_surveys.importing.layouts import read_export
from backtalk_surveys.importing.options import AnswerOptions
from backtalk_surveys.importing.ranges import converted
from backtalk_surveys.importing.seating import Whose, whose_rows
from backtalk_surveys.importing.targets import Target, find_targets
from backtalk_surveys.importing.times import answer_times
from backtalk_surveys.importing.uses import TIES
from backtalk_surveys.models import Form, FormVersion, Response
from backtalk_surveys.question_types.base import Answers, as_text
from backtalk_surveys.questionnaires import discard_newly_personal
from backtalk_surveys.responses.erasure import erased_digests, response_digest

AT_ONCE = 500
SAMPLES = 3
REWRITTEN = (
    "version",
    "answers",
    "not_asked",
    "fields",
    "finished",
    "answered_at",
    "session_id",
    "seat_id",
    "participant_id",
)


@dataclass
class Outcome:
    form: str
    occasion: str
    tool: str
    items: int
    added: int
    skipped: int
    replaced: int
    scales: list[str]
    notices: list[str]
    occasions: list[str]
    """One for each block of columns. `occasion` is the first."""

    @property
    def summary(self) -> str:
        named = get_text_list([quoted(one) for one in self.occasions], "and")
        block = f", as the occasion{'s' * (len(self.occasions) > 1)} {named}" if self.occasion else ""
        return f"{counted(self.added, 'response')} to the form {quoted(self.form)}{block}"


def same_answers(one: Answers, other: Answers, keys: set[str]) -> bool:
    return all(plain(as_text(one.get(key, ""))) == plain(as_text(other.get(key, ""))) for key in keys)


class AnswerImport:
    def __init__(self, path: Path, options: AnswerOptions, name: str = "") -> None:
        self.path, self.options, self.name = path, options, name or path.name
        self.export: Export | None = None
        self.targets: list[Target] = []
        self.problems, self.skipped = Problems(), 0
        self.new: list[Response] = []
        self.rewritten: list[Response] = []

    def run(self, study: Study, *, dry_run: bool = False, progress: Progress = silent) -> Outcome:
        """An unsaved `study` is created, for the site's owner, along with its answers."""
        progress(0, "Opening the file")
        self.export = export = read_export(self.path, self.name, self.options)
        if not export.rows:
            raise Refusal(f"{quoted(self.name)} has headers but no responses.")
        reader = AnswerReader(export, self.options)
        erased, tombstones = erased_digests(study), Tombstones(study)
        whose = whose_rows(study, export, tombstones)
        self.targets = find_targets(study, export, reader, self.name)
        answered = 0
        for place, target in enumerate(self.targets):
            step = part(progress, place / len(self.targets) * 0.6, (place + 1) / len(self.targets) * 0.6)
            rows, empty = self._read_rows(target, reader, whose, step)
            self._match(export, target, rows, erased)
            answered += len(export.rows) - empty
        self.problems.refuse_if_any()
        if not answered:
            raise Refusal("Nothing was imported: no row has an answer in these columns.")
        target = self.targets[0]
        outcome = self._outcome(export, target)
        if not dry_run and (
            self.new or self.rewritten or target.version.pk is None or self._rescored(target)
        ):
            try:
                with staging.hidden_batch() as batch:
                    self._write(study, target, batch, progress)
                    with transaction.atomic():
                        lock_study(study)
                        if tombstones.have_changed() or erased_digests(study) != erased:
                            raise Refusal(CHANGED_MEANWHILE)
                        self._publish(study, target, batch)
            except IntegrityError as error:
                raise Refusal(CHANGED_MEANWHILE) from error
        return outcome

    def _outcome(self, export: Export, target: Target) -> Outcome:
        definition, notices = target.version.form_definition, list(dict.fromkeys(export.notices))
        if target.version.pk is None and target.version.number > 1:
            notices.append(f"This makes version {target.version.number} of the form.")
        filled = [(column, definition.items[key]) for key, column in target.columns.items() if column.texts]
        if personal := [column.header for column, item in filled if item.personal]:
            notices.append(f"Kept as personal data: {', '.join(personal)}.")
        if exposed := [
            column.header for column, item in filled if column.use is Use.PERSONAL and not item.personal
        ]:
            notices.append(
                f"Not kept as personal data until the form flags its questions so: {', '.join(exposed)}."
            )
        return Outcome(
            form=target.form.key,
            occasion=target.occasion,
            tool=export.tool.value,
            items=len(target.columns),
            added=len(self.new),
            skipped=self.skipped,
            replaced=len(self.rewritten),
            scales=[scale.name for scale in definition.scales],
            notices=notices,
            occasions=[one.occasion for one in self.targets],
        )

    def _read_rows(
        self, target: Target, reader: AnswerReader, whose: list[Whose], progress: Progress
    ) -> tuple[list[tuple[int, Response]], int]:
        """Each response with the number of its row, and how many rows have no answer."""
        export, items = reader.export, target.version.form_definition.items
        words = {key: reader.words_for(column.texts) for key, column in target.columns.items()}
        times = answer_times(export, self.options.date_order)
        noted, unasked = export.used_as(Use.NOTED), [key for key in items if key not in target.columns]
        # Once a row is tied, a copy of the names would outlast a merge or a seat's renaming.
        besides_ties = [column for column in noted if squash(column.header) not in TIES]
        found, empty = [], 0
        for row, number in enumerate(export.rows):
            if row % AT_ONCE == 0:
                progress(row / len(export.rows), f"Reading row {number:,}")
            answers, fields, header = {}, {}, ""
            try:
                checked_text(target.keys[row], NAME_CHARACTERS)
                tied = (whose[row].seat or whose[row].participant) and not whose[row].unmatched
                for column in besides_ties if tied else noted:
                    if text := text_of(column.cells[row]):
                        header = column.header[:NAME_CHARACTERS]
                        fields[header] = checked_text(text)
            except Refusal as refusal:
                self.problems.add(str(refusal), export.name, number, header)
            for key, column in target.columns.items():
                try:
                    item = target.collected.get(key, items[key])
                    if (value := reader.read(item, column.cells[row], words[key])) is not None:
                        answers[key] = converted(value, item, items[key])
                except Refusal as refusal:
                    self.problems.add(str(refusal), export.name, number, column.header[:60])
            empty += not answers
            if answers and not whose[row].withdrawn:
                response = Response(
                    form=target.form,
                    version=target.version,
                    key=target.keys[row],
                    via=Response.Via.IMPORT,
                    participant=whose[row].participant,
                    session=whose[row].session,
                    seat=whose[row].seat,
                    answers=answers,
                    not_asked=unasked,
                    fields=fields,
                    finished=_finished(export, row),
                    answered_at=times[row],
                )
                found.append((number, response))
        self.problems.refuse_if_any()
        if empty:
            where = quoted(target.occasion) if len(self.targets) > 1 else "these columns"
            export.notices.append(f"Rows with no answer in {where} were left out: {empty}.")
        if any(one.withdrawn for one in whose):
            export.notices.append("The answers of people who have withdrawn were left out.")
        return found, empty

    def _match(
        self, export: Export, target: Target, rows: list[tuple[int, Response]], erased: set[str]
    ) -> None:
        earlier = target.form.responses.all() if target.form.pk else ()
        stored = {one.key: one for one in earlier if folded(one.occasion) == folded(target.occasion)}
        target.occasion = next((one.occasion for one in stored.values()), target.occasion)
        seated, kept_out = {one.seat_id: one.key for one in stored.values() if one.seat_id}, 0
        for number, response in rows:
            response.occasion, old, cause = target.occasion, stored.get(response.key), ""
            if old and old.pk:
                _fill_from(old, response)
            if response_digest(target.form.key, target.occasion, response.key) in erased:
                kept_out += 1
            elif response.seat_id and seated.setdefault(response.seat_id, response.key) != response.key:
                cause = f"The seat {quoted(response.seat)} has answered this form already."
            elif old is None:
                self.new.append(stored.setdefault(response.key, response))
            elif self._is_unchanged(old, response, target):
                self.skipped += 1
            elif old.pk is None:
                cause = f"An earlier row has the id {quoted(old.key)} too, with other answers."
            elif self.options.replace:
                self.rewritten.append(response)
            else:
                cause = (
                    f"The response {quoted(old.key)} is already in the study with other answers. Choose to "
                    "replace it (--replace), or name the occasion (--occasion NAME) if this is another round."
                )
            if cause:
                self.problems.add(cause, export.name, number)
        if kept_out:
            export.notices.append(f"Responses that were erased from this study stay out: {kept_out}.")

    def _is_unchanged(self, old: Response, new: Response, target: Target) -> bool:
        if (
            self.options.replace
            and old.pk
            and any(getattr(old, name) != getattr(new, name) for name in ("answered_at", "seat_id"))
        ):
            return False
        return same_answers(old.answers, new.answers, set(target.columns))

    def _rescored(self, target: Target) -> list[FormVersion]:
        """A scale that is given with a file puts right the scoring of what was imported from it before."""
        if not (any(self.options.scales) and target.form.pk):
            return []
        keys, earlier = target.version.form_definition.items.keys(), target.form.versions.all()
        return [one for one in earlier if one != target.version and one.form_definition.items.keys() == keys]

    def _write(self, study: Study, target: Target, batch: Batch, progress: Progress) -> None:
        for row in (study, target.form, target.version):
            if row.pk is None:
                row.batch = batch
                row.save()
        for start in range(0, len(self.new), AT_ONCE):
            progress(0.6 + 0.4 * start / len(self.new), "Storing responses")
            for response in (some := self.new[start : start + AT_ONCE]):
                response.batch = batch
            with transaction.atomic():
                staging.keep_alive(batch)
                Response.with_hidden.bulk_create(some)

    def _publish(self, study: Study, target: Target, batch: Batch) -> None:
        is_new = study.batch_id is not None
        discard_newly_personal(study, target.form.versions.all(), target.version.form_definition)
        for response in self.rewritten:
            Response.objects.filter(pk=response.pk).update(
                **{name: getattr(response, name) for name in REWRITTEN}
            )
        imported = Response.objects.filter(version__in=self._rescored(target), via=Response.Via.IMPORT)
        imported.update(version=target.version)
        for model in (Form, FormVersion, Response):
            model.with_hidden.filter(batch=batch).update(batch=None)
        Form.objects.filter(pk=target.form.pk, draft=target.version.definition).update(draft=None)
        staging.publish(batch)
        study.batch = None
        if is_new and (owner := accounts.site_owner()):
            study.members.create(user=owner, role=Role.OWNER)
        mark_changed(study)

    def columns(self) -> list[dict[str, Any]]:
        """How each column was read, for a preview. It is there even if the import was refused."""
        filled = {
            column.header: target.version.form_definition.items[key]
            for target in self.targets
            for key, column in target.columns.items()
        }
        described = []
        for column in self.export.columns if self.export else ():
            item = filled.get(column.header)
            hidden = column.use is Use.PERSONAL or bool(item and item.personal)
            described.append(
                {
                    "header": column.header,
                    "text": column.text,
                    "use": column.use.value,
                    "read_as": f"{item.key}: {kind_in_words(item)}" if item else "",
                    "sample": [] if hidden else [quoted(text)[1:-1] for text in column.texts[:SAMPLES]],
                }
            )
        return described


def _fill_from(old: Response, new: Response) -> None:
    """What the file says nothing about is not lost when its row replaces a stored response."""
    new.pk, new.answered_at = old.pk, new.answered_at or old.answered_at
    if not (new.session_id or new.participant_id):
        new.session_id, new.seat_id, new.participant_id = old.session_id, old.seat_id, old.participant_id
    unasked = [key for key in new.not_asked if key not in old.given]
    new.answers |= {key: old.answers[key] for key in new.not_asked if key not in unasked}
    new.not_asked = unasked


def _finished(export: Export, row: int) -> bool:
    if export.tool is Tool.QUALTRICS and (column := export.called("finished")):
        return FLAGS.get(text_of(column.cells[row]).casefold(), True)
    if export.tool in (Tool.LIME, Tool.TYPEFORM) and (times := export.used_as(Use.TIME)):
        return text_of(times[0].cells[row]).upper() not in ("", "N")
    return True
