"""The form that an export becomes when it is not imported onto a known one."""

from collections import Counter
from typing import Any

from backtalk.records import folded
from backtalk.refusal import Refusal, quoted
from backtalk.spelling.plurals import counted
from backtalk.tables.sheets import Cell
from backtalk_surveys.forms.definition import Definition, read_definition
from backtalk_surveys.forms.editing import key_for
from backtalk_surveys.importing.cells import AnswerReader, is_missing, number_readings
from backtalk_surveys.importing.export import Column, Export, Use
from backtalk_surveys.importing.inference import infer_item, numbers_in, rating, usual_range, wanted_scales
from backtalk_surveys.models import Form, FormVersion
from backtalk_surveys.question_types import AnyNumber, MultipleChoice, ShortText, SingleChoice
from backtalk_surveys.question_types.base import TYPES, Item, as_text

RESPONSES_THAT_SETTLE_A_KIND = 5


class InferredForm:
    """A form made from the file. A later download of the same survey may widen it, as a new version."""

    def __init__(self, export: Export, reader: AnswerReader, form: Form, columns: list[Column]) -> None:
        self.export, self.reader, self.form = export, reader, form
        self.newest = form.newest if form.pk else None
        self.old = self.newest.form_definition if self.newest else Definition(title=form.title)
        self.stored = list(form.responses.values_list("answers", flat=True)) if form.pk else []
        self.items: dict[str, dict[str, Any]] = {key: item.as_json() for key, item in self.old.items.items()}
        self.columns: dict[str, Column] = {}
        self.own_ends = {
            column.header: ends
            for said, ends in reader.options.ranges.items()
            for column, _ in export.named(said)
        }
        known = {folded(item.column): key for key, item in self.old.items.items()}
        for column in columns:
            key = known.pop(folded(column.header), None) or key_for(column.header, self.items)
            self.columns[key] = column
            self.items[key] = self._item(key, column)

    def _cells(self, key: str) -> list[Cell]:
        return [*self.columns[key].cells, *(answers.get(key) for answers in self.stored)]

    def _item(self, key: str, column: Column) -> dict[str, Any]:
        old = self.old.items.get(key)
        personal = column.use is Use.PERSONAL or bool(old and old.personal)
        words = self.reader.words_for(column.texts)
        own_ends = self.own_ends.get(column.header)
        ranged = own_ends or (self.reader.options.ends and old and old.type.has_points and not old.labels)
        reworded = (
            words and old and (not old.type.numeric or old.ends != (min(words.values()), max(words.values())))
        )
        if old and not (ranged or reworded) and self._still_fits(old, column):
            return old.as_json() | {"personal": personal}
        found: dict[str, Any] = {"kind": ShortText.key}
        if column.options and not personal:
            options = {folded(one): one for one in (*column.options, *(old.options if old else ()))}
            kind = MultipleChoice if column.several else SingleChoice
            found = {"kind": kind.key, "options": list(options.values())}
        elif not personal:
            found = infer_item(self._cells(key), self.reader)
        if own_ends and not personal and "labels" not in found:
            found = rating(own_ends, numbers_in(self._cells(key), self.reader) or ())
        if not (personal or column.options or TYPES[found["kind"]].numeric):
            self._tell_of_strays(column)
        return found | {
            "key": key,
            "text": old.text if old else column.text,
            "column": column.header,
            "personal": personal,
        }

    def _still_fits(self, old: Item, column: Column) -> bool:
        """Whether an item that has answers already can take this column's too."""
        if not any(old.key in answers for answers in self.stored):
            return False
        words = self.reader.words_for(column.texts)
        try:
            for cell in column.cells:
                self.reader.read(old, cell, words)
        except Refusal:
            # A stray word must not turn a rating into text. Reading the column then names its cell.
            is_rating = old.type.numeric and len(self.stored) >= RESPONSES_THAT_SETTLE_A_KIND
            return is_rating and numbers_in(column.cells, self.reader) is None
        return True

    def _tell_of_strays(self, column: Column) -> None:
        given = [text for text in column.texts if not is_missing(text)]
        strays = [text for text in given if not number_readings(text)]
        if 0 < len(strays) < len(given) / 2:
            self.export.notices.append(
                f"The column {quoted(column.header)} is mostly numbers, but is read as text for {quoted(strays[0])}."
            )

    def _scales(self) -> list[dict[str, Any]]:
        scales = {folded(scale.name): scale.as_json() for scale in self.old.scales}
        for wanted in wanted_scales(self.export, self.reader.options.scales):
            keys = [self._key_in_scale(column) for column, _ in wanted.columns]
            turned = [key for key, (_, minus) in zip(keys, wanted.columns, strict=True) if minus]
            self._share_range(wanted.name, keys, bool(turned))
            scales[folded(wanted.name)] = {"name": wanted.name, "items": keys, "reversed": turned}
        return list(scales.values())

    def _key_in_scale(self, column: Column) -> str:
        key = next((key for key, one in self.columns.items() if one is column), None)
        if key is None or column.use is Use.PERSONAL:
            raise Refusal(
                f"The column {quoted(column.header)} is not among the questions, so no scale can hold it."
            )
        if not TYPES[self.items[key]["kind"]].numeric:
            # Reading its cells as numbers then names each one that is not.
            self.items[key] = {name: self.items[key][name] for name in ("key", "text", "column")} | {
                "kind": AnyNumber.key
            }
        return key

    def _share_range(self, name: str, keys: list[str], reverses: bool) -> None:
        """The items of one scale were rated on one range, even if some drew only part of it."""
        values = {key: found for key in keys if (found := numbers_in(self._cells(key), self.reader))}
        worded = [self.items[key] for key in keys if "labels" in self.items[key]]
        every = [value for some in values.values() for value in some]
        own = (self.own_ends.get(self.columns[key].header) for key in keys)
        said = next(filter(None, own), self.reader.options.ends)
        ends = said or (worded and (worded[0]["low"], worded[0]["high"])) or usual_range(every)
        if reverses and every and not said and not worded:
            ends = ends or ((min(every), max(every)) if min(every) < max(every) else None)
            if ends:
                self.export.notices.append(
                    f"To reverse items of {quoted(name)}, its answers were taken to run from {as_text(ends[0])} to "
                    f"{as_text(ends[1])}. If they do not, import again with the range (--range 1..7)."
                )
        for key in keys:
            if ends and "labels" not in self.items[key]:
                self.items[key] |= rating(ends, every)
            elif reverses and not every:
                # No cell is a number. Any range gets the form as far as reading, which names them.
                self.items[key] = rating((1, 5), ()) | self.items[key]

    def _tell_of_ranges(self) -> None:
        guessed = Counter(
            f"{as_text(item['low'])} to {as_text(item['high'])}"
            for key, item in self.items.items()
            if TYPES[item["kind"]].has_points
            and "labels" not in item
            and key not in self.old.items
            and item["column"] not in self.own_ends
        )
        if guessed and not self.reader.options.ends:
            ranges = ", ".join(f"{ends} for {counted(count, 'item')}" for ends, count in guessed.items())
            self.export.notices.append(
                f"The file does not give its ratings' ranges. They were taken to be: {ranges}. If that is wrong, "
                "give the range of the ratings (--range 1..7, or --range 0..10=Q4,Q5 for some)."
            )

    def _tell_of_agreement(self) -> None:
        """One file may hold scales of four, five and seven points, whose words overlap."""
        scale = self.reader.agreement
        for key, column in self.columns.items():
            if (
                key not in self.old.items
                and "labels" in self.items[key]
                and not self.reader.words_for(column.texts)
            ):
                self.export.notices.append(
                    f"Words of agreement were counted from 1 to {as_text(max(scale.values()))}. If a question had "
                    "other points, give its words (--words 'Strongly disagree,Disagree,Agree,Strongly agree')."
                )
                return

    def version(self) -> FormVersion:
        """The newest one if it will do, or else an unsaved one."""
        scales, data = self._scales(), self.old.model_dump(mode="json")
        self._tell_of_ranges()
        self._tell_of_agreement()
        for section in data["sections"]:
            section["items"] = [self.items[item["key"]] for item in section["items"]]
        data["sections"][-1]["items"] += [
            item for key, item in self.items.items() if key not in self.old.items
        ]
        definition = read_definition(data | {"scales": scales}).as_json()
        version = self.newest
        if version is None or version.definition != definition:
            version = FormVersion(
                form=self.form, number=version.number + 1 if version else 1, definition=definition
            )
        return version
