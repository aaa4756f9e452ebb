"""Writing tables as a folder, a zip or a workbook, with their codebook and manifest."""

import io
import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils import timezone

from backtalk.jobs.progress import Progress, part, silent
from backtalk.models import Study
from backtalk.refusal import Refusal, quoted
from backtalk.tables.escaping import write_csv
from backtalk.tables.exporting import Spool, snapshot
from backtalk.tables.schema import CORE_TABLES, FORMAT, FORMAT_VERSION, TABLES, Type
from backtalk.tables.workbooks import check_workbook_size, write_workbook


def codebook(spools: dict[str, Spool]) -> Iterator[list[Any]]:
    yield ["table", "column", "type", "required", "meaning"]
    for name, spool in spools.items():
        yield [name, "", "", name == "sessions", f"Each row: {spool.table.meaning}"]
        for column in spool.columns:
            yield [
                name,
                column.name,
                " | ".join(column.choices) or column.type,
                column.required,
                column.meaning,
            ]
        for header in spool.custom_headers:
            yield [name, header, Type.TEXT, False, "A custom field"]


def export_study(study: Study, path: Path, progress: Progress = silent) -> dict[str, int]:
    """Write a zip, a workbook or a folder, as the path's ending says. Returns each table's row count."""
    suffix = path.suffix.lower()
    try:
        _check_destination(path, is_folder=suffix not in (".zip", ".xlsx"))
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            snapshot(study, part(progress, 0, 0.6)) as spools,
            tempfile.TemporaryDirectory(dir=path.parent, prefix=".backtalk-") as scratch,
        ):
            counts = {name: spool.count for name, spool in spools.items()}
            manifest = {
                "format": FORMAT,
                "version": FORMAT_VERSION,
                "study": study.slug,
                "name": study.name,
                "exported_at": timezone.localtime().isoformat(timespec="seconds"),
                "time_zone": timezone.get_current_timezone_name(),
            }
            tables = {name: _watched(spool, counts, progress) for name, spool in spools.items()}
            tables["codebook"] = codebook(spools)
            draft = Path(scratch) / "export"
            if suffix == ".xlsx":
                about = manifest | {f"rows in {name}": count for name, count in counts.items()}
                check_workbook_size(counts)
                # Sheets are read by eye, so those of features that the study never used are left out.
                for name in counts:
                    if not counts[name] and TABLES[name] not in CORE_TABLES:
                        del tables[name]
                write_workbook(draft, tables | {"manifest": map(list, about.items())})
            else:
                _write_zip(draft, tables, manifest | {"rows": counts})
            if suffix in (".zip", ".xlsx"):
                draft.replace(path)
            else:
                shutil.unpack_archive(draft, path, "zip")
    except OSError as error:
        raise Refusal(f"{quoted(path)} cannot be written: {error.strerror}.") from error
    return counts


def _check_destination(path: Path, is_folder: bool) -> None:
    if is_folder and path.suffix.lower() in (".csv", ".xls", ".ods", ".json"):
        raise Refusal(
            f"A study is several tables. Export it to a folder, a .zip or an .xlsx, not {path.suffix}."
        )
    if path.exists() and path.is_dir() != is_folder:
        raise Refusal(f"{quoted(path)} is a {'file' if is_folder else 'folder'}. Choose another name.")
    own = [f"{name}.csv" for name in TABLES if is_folder and (path / f"{name}.csv").exists()]
    if own and not (path / "manifest.json").exists():
        raise Refusal(f"The export would overwrite {own[0]} in {quoted(path)}. Choose an empty folder.")


def _watched(spool: Spool, counts: dict[str, int], progress: Progress) -> Iterator[list[Any]]:
    names = list(counts)
    before = sum(counts[name] for name in names[: names.index(spool.table.name)])
    for done, row in enumerate(spool.rows()):
        if done % 2000 == 1:
            progress(0.6 + 0.4 * (before + done) / sum(counts.values()), f"Writing {spool.table.name}")
        yield row


def _write_zip(path: Path, tables: dict[str, Iterator[list[Any]]], manifest: dict[str, Any]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in tables.items():
            entry = zipfile.ZipInfo(f"{name}.csv", timezone.localtime().timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED
            with io.TextIOWrapper(archive.open(entry, "w"), "utf-8", newline="") as stream:
                write_csv(stream, rows)
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
