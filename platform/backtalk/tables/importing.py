"""Importing a dataset into a study: all of it or none, and nothing twice."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Model
from django.utils import timezone

from backtalk import plugins
from backtalk.db import staging
from backtalk.db.bulk_insert import insert_prepared, own_fields, prepare_rows, refresh_statistics
from backtalk.db.rows import SESSION_COLUMNS, count_players, in_chunks, read_session, seat_row, small_runs
from backtalk.jobs.progress import Progress, part, silent
from backtalk.members import accounts
from backtalk.models import Batch, Event, Role, Seat, Session, Study
from backtalk.participants.withholding import declining_names, withheld
from backtalk.records import SessionRecord
from backtalk.refusal import Refusal, quoted
from backtalk.spelling.plurals import counted
from backtalk.studies import lock_study, mark_changed
from backtalk.studies.games import put_in_order, study_versions
from backtalk.tables.catalogue import Catalogue
from backtalk.tables.dataset import Dataset, Outcome, Problems, Spoken
from backtalk.tables.digests import content_digest
from backtalk.tables.exporting import log_tables
from backtalk.tables.extensions import EXTENSIONS, Incoming, Plan
from backtalk.tables.journal import note_sheet_memory, noting_new_rows
from backtalk.tables.keeping_out import Gate
from backtalk.tables.reading import NO_SESSIONS_TABLE
from backtalk.tables.revising import Revision, columns_filled
from backtalk.tables.waiting import LOG_MODELS, Waiting, WaitingRoom, log_columns

CHANGED_MEANWHILE = "Nothing was imported: someone changed the study meanwhile. Try again."
MANY_SESSIONS = 500


def import_dataset(
    study: Study,
    dataset: Dataset,
    *,
    replace: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Outcome:
    """An unsaved `study` is created, for the site's owner, along with its data."""
    with tempfile.TemporaryFile() as file:
        plan = _Import(study, dataset, replace, WaitingRoom(file))
        plan.check(progress if dry_run else part(progress, 0, 0.6), dry_run)
        outcome = plan.outcome
        if not dry_run and (study.pk is None or outcome.added.total() or outcome.updated or plan.superseded):
            try:
                plan.write(part(progress, 0.6, 1))
            except IntegrityError as error:
                raise Refusal(CHANGED_MEANWHILE) from error
    if plan.waiting.count >= MANY_SESSIONS:
        refresh_statistics()
    return outcome


def _keep_senders(old: Session, new: Session) -> None:
    """A record has only the author's name, and an observer's right to correct an entry goes by the account."""
    keys = defaultdict(list)
    for user, key in old.events.exclude(user=None).values_list("user", "key"):
        keys[user].append(key)
    for user, own in keys.items():
        for some in in_chunks(own):
            new.events.filter(key__in=some).update(user=user)


class _Import:
    def __init__(self, study: Study, dataset: Dataset, replace: bool, waiting: WaitingRoom) -> None:
        self.study, self.dataset, self.replace, self.waiting = study, dataset, replace, waiting
        self.problems = Problems()
        self.catalogue = Catalogue(study, replace, self.problems)
        self.gate = Gate(study, dataset)
        self.declining = declining_names(study) if study.pk else set()
        self.outcome = Outcome(
            skipped=dataset.skipped, notices=dataset.notices, layout=dataset.layout, mapping=dataset.mapping
        )
        self.superseded: dict[str, Session] = {}
        self.successors: dict[int, int] = {}
        self.plans: list[Plan] = []

    def check(self, progress: Progress, dry_run: bool) -> None:
        stored = Session.objects.filter(study=self.study.pk).defer("note", "fields")
        known = {session.key: session for session in stored}
        self.catalogue.take(
            replace(self.dataset, participants=self.gate.participants(self.dataset.participants))
        )
        seats: dict[str, Collection[str]] = {}
        for done, given in enumerate(self.dataset.sessions()):
            progress(done / self.dataset.session_count, "Checking sessions")
            record, digest = self.gate.session(given), content_digest(given)
            if record.key in self.gate.deleted:
                self.outcome.deleted += 1
                continue
            if old := known.get(record.key):
                if not (revised := self._revise(old, record, digest, self._spoken(given.key))):
                    self.outcome.skipped += 1
                    seats[record.key] = old.seats.values_list("name", flat=True)
                    continue
                record, digest = revised
            elif self.dataset.speaks_of is None or "sessions" in self._spoken(given.key):
                self._count(record)
            else:
                self.problems.add(f"{NO_SESSIONS_TABLE}, and the study has no session {quoted(record.key)}.")
            seats[record.key] = [seat.name for seat in record.seats]
            if not dry_run:
                self.waiting.add(record, digest)
            self.catalogue.make_room_for(record)
        self._plan_extensions(seats)
        self.problems.refuse_if_any()
        if self.gate.kept_out:
            self.outcome.notices.append("The data of people who have withdrawn was left out.")
        self.outcome.added.update({table: len(rows) for table, rows in self.catalogue.new_rows().items()})
        self.outcome.changes += self.catalogue.changes
        self.outcome.updated = len(self.catalogue.changed) + sum(
            identity.participant.pk is not None for identity in self.catalogue.identities
        )

    def _count(self, record: SessionRecord) -> None:
        self.outcome.added.update(table for table, _ in log_tables(record.events))
        self.outcome.added.update(
            sessions=1, seats=len(record.seats), winners=sum(bool(seat.won) for seat in record.seats)
        )

    @cached_property
    def _filled(self) -> Spoken:
        return columns_filled(self.dataset)

    def _spoken(self, key: str) -> Spoken:
        return self.dataset.speaks_of(key) if self.dataset.speaks_of else self._filled

    def _revise(
        self, old: Session, given: SessionRecord, digest: str, spoken: Spoken
    ) -> tuple[SessionRecord, str] | None:
        """What the session becomes, with the digest to store. None if it stays as it is."""
        if digest == old.import_digest or self._is_export_of(stored := read_session(old), given):
            return None
        adding = "sessions" not in spoken and not self.replace
        touched = bool(old.revision or not old.import_digest)
        revision = Revision(stored, given, spoken, adding, set(old.edited), touched)
        for seat in revision.unknown_seats:
            self.problems.add(f"Session {quoted(old.key)} has no seat {quoted(seat)}.")
        # Whoever imports may not be allowed to know the secrets of a game that runs.
        if revision.conflicts and not old.running:
            self.outcome.conflicts += [f"Session {quoted(old.key)}: {one}." for one in revision.conflicts]
        if not revision.changes:
            return None
        said = "it is running, so the changes are not listed" if old.running else "; ".join(revision.changes)
        self.outcome.changes.append(f"Session {quoted(old.key)}: {said}.")
        old.edited = sorted(revision.edited)
        self._supersede(old, allowed=self.replace or (adding and revision.only_adds))
        if adding:
            self.outcome.added.update(revision.log.added)
            self.outcome.extended += 1
            return revision.record, old.import_digest
        self._count(given)
        self.outcome.replaced += 1
        return revision.record, digest

    def _is_export_of(self, stored: SessionRecord, given: SessionRecord) -> bool:
        """An export lacks the entries of those who declined analysis, unless it is older than their answer."""
        ours, theirs = (withheld(one, self.declining) for one in (stored, given))
        return content_digest(ours) == content_digest(theirs)

    def _plan_extensions(self, seats: dict[str, Collection[str]]) -> None:
        def complain(table: str, row: int, column: str, message: str) -> None:
            self.problems.add(message, self.dataset.sheet_names.get(table, table), row, column)

        for extension in EXTENSIONS:
            lines = {
                table.name: self.gate.lines(self.dataset.other_tables.get(table.name, []))
                for table in extension.tables
            }
            if any(lines.values()):
                plan = extension.plan(
                    Incoming(self.study, lines, seats, self.catalogue, self.replace, complain)
                )
                self.outcome.added.update(plan.added)
                self.plans.append(plan)

    def _supersede(self, old: Session, allowed: bool) -> None:
        if old.running and not old.import_digest:
            self.problems.add(
                f"Session {quoted(old.key)} is being logged right now, so an import cannot change it."
            )
        elif old.locked:
            self.problems.add(
                f"Session {quoted(old.key)} is locked, and this file has other content for it. "
                "A researcher can unlock it on its page."
            )
        elif not allowed:
            self.problems.add(
                f"Session {quoted(old.key)} is already in the study with other content. "
                "Give it a new key, or choose to replace the old one (--replace)."
            )
        self.superseded[old.key] = old

    def write(self, progress: Progress) -> None:
        with staging.hidden_batch() as batch:
            is_new = self.study.pk is None
            if is_new:
                self.study.batch = batch
                self.study.save()
            made = self.catalogue.save_new(batch)
            done = 0
            for run in small_runs(self.waiting, Waiting.size):
                self._write_sessions(
                    run, batch, partial(progress, done / self.waiting.count, "Storing sessions")
                )
                done += len(run)
            with transaction.atomic():
                self._supersede_unless_overtaken()
                self.catalogue.save_changes()
                self._publish(batch, made)
                put_in_order(study_versions(self.study))
                if is_new and (owner := accounts.site_owner()):
                    self.study.members.create(user=owner, role=Role.OWNER)
                mark_changed(self.study)

    def _publish(self, batch: Batch, made: dict[str, list[int]]) -> None:
        record = self.study.imports.create(summary=self._summary(), made=made, changed=self.catalogue.former)
        Session.with_hidden.filter(batch=batch).update(brought_by=record)
        staging.publish(batch)
        self.study.batch = None
        plugins.sessions_replaced.send(Session, successors=self.successors)
        with noting_new_rows(record) if self.plans else nullcontext():
            for plan in self.plans:
                plan.save()
        if self.dataset.remember:
            note_sheet_memory(record, {key: old.pk for key, old in self.superseded.items()})
            self.dataset.remember()
        record.save()
        self.outcome.import_id = record.pk

    def _summary(self) -> str:
        counts = {
            "new session": self.waiting.count - len(self.superseded),
            "changed session": len(self.superseded),
        }
        said = [counted(count, what) for what, count in counts.items() if count]
        return ", ".join(said) or "No sessions"

    def _supersede_unless_overtaken(self) -> None:
        """An entry, an edit or a withdrawal that came while the import was being written still counts."""
        by_revision = defaultdict(list)
        for old in self.superseded.values():
            by_revision[old.revision].append(old.pk)
        replaced = sum(
            Session.objects.filter(pk__in=ids, revision=revision).update(superseded_at=timezone.now())
            for revision, same in by_revision.items()
            for ids in in_chunks(same)
        )
        lock_study(self.study)
        if replaced < len(self.superseded) or self.gate.tombstones.have_changed():
            raise Refusal(CHANGED_MEANWHILE)

    def _write_sessions(self, run: list[Waiting], batch: Batch, report: Callable[[], None]) -> None:
        def save(model: type[Model], names: tuple[str, ...], rows: Iterable[tuple[Any, ...]]) -> None:
            for chunk in in_chunks(rows):
                report()
                # Outside the transaction, so that on SQLite live tables get their turn to write.
                prepared = prepare_rows(model, names, chunk)
                with transaction.atomic():
                    staging.keep_alive(batch)
                    insert_prepared(model, names, prepared)

        pairs = [(self._session_row(one, batch), one) for one in run]
        Session.with_hidden.bulk_create([session for session, _ in pairs])
        person = self.catalogue.participant
        seats = (
            seat_row(row, seat, person(seat.participant)) for row, one in pairs for seat in one.record.seats
        )
        save(Seat, own_fields(Seat), map(attrgetter(*own_fields(Seat)), seats))
        for model in LOG_MODELS:
            rows = ((row.pk, *values) for row, one in pairs for values in one.log[model])
            save(model, ("session_id", *log_columns(model)), rows)
        for row, _ in pairs:
            if old := self.superseded.get(row.key):
                self.successors[old.pk] = row.pk
                _keep_senders(old, row)

    def _session_row(self, waiting: Waiting, batch: Batch) -> Session:
        record = waiting.record
        return Session(
            study=self.study,
            batch=batch,
            version=self.catalogue.version(record.game, record.version),
            players=count_players(record.seats),
            last_number=len(waiting.log[Event]),
            import_digest=waiting.digest,
            edited=old.edited if (old := self.superseded.get(record.key)) else [],
            **{name: getattr(record, name) for name in SESSION_COLUMNS},
        )
