"""Checks a downloaded export as docs/format.md describes, with DuckDB and no code of histmig's.

Usage: check_export.py DIR HEAD_FILE
Prints the digest that it works out for each sealed day, as JSON, and exits 3 if anything is wrong.
It holds a month's row hashes in memory, and is not hardened against files that are made to be large.
"""

import hashlib
import json
import math
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NotRequired, TypedDict

import duckdb

Value = str | int | float | bool | Decimal | date

UNDATED = "1999-12-31"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Day(TypedDict):
    day: str
    rows: int
    digest: NotRequired[str]


Span = TypedDict("Span", {"from": str, "to": str})


class Entry(TypedDict):
    sequence: int
    previous: str
    kind: str
    archive: NotRequired[str]
    dated_by: NotRequired[str]
    reason: NotRequired[str]
    before: NotRequired[str]
    empty: NotRequired[list[Span]]
    days: NotRequired[list[Day]]


class Column(TypedDict):
    name: str
    type: str
    scale: NotRequired[int]


class File(TypedDict):
    path: str


class Part(TypedDict):
    archive: str
    columns: list[Column]
    days: list[Day]
    files: list[File]


class Head(TypedDict):
    sequence: int
    hash: str


@dataclass
class Archive:
    dated_by: str
    seals: dict[str, Day] = field(default_factory=dict)
    expired_before: str = ""

    def seal(self, day: str) -> Day | None:
        return self.seals.get(day, Day(day=day, rows=0) if day < self.expired_before else None)


class FaultError(Exception):
    """The export is not what was sealed."""


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def read_manifests(folder: Path) -> tuple[list[str], list[Part]]:
    texts: list[str] = []
    parts: list[Part] = []
    for number, _ in enumerate((folder / "manifests").glob("[0-9]*.json"), 1):
        manifest = json.loads((folder / f"manifests/{number:06}.json").read_bytes())
        if manifest["histmig_export"] != 1 or manifest["number"] != number:
            raise FaultError(f"manifest {number} has another format or number")
        texts += manifest.get("chain", [])
        parts += manifest.get("parts", [])
    return texts, parts


def read_chain(texts: list[str], head: Head) -> list[Entry]:
    entries: list[Entry] = [json.loads(text) for text in texts]
    hashes = ["0" * 64, *map(sha256, texts)]
    for i, entry in enumerate(entries):
        if entry["sequence"] != i + 1 or entry["previous"] != hashes[i]:
            raise FaultError(f"entry {i + 1} does not follow the one before it")
    if head["sequence"] > len(entries) or hashes[head["sequence"]] != head["hash"]:
        raise FaultError("the chain does not extend the head")
    for entry in entries[head["sequence"] :]:
        if entry["kind"] in {"erase", "expire"} or (entry["kind"] == "seal" and entry.get("reason")):
            raise FaultError(f"entry {entry['sequence']} is an order that the head does not approve")
    return entries


def sum_of(day: Day) -> tuple[int, str]:
    return day["rows"], day.get("digest", "")


def seals_of(entries: list[Entry], head: Head) -> dict[str, Archive]:
    pinned = seals_after(entries[: head["sequence"]])
    for entry in entries[head["sequence"] :]:
        for day in entry.get("days", []):
            old = pinned[entry["archive"]].seal(day["day"]) if entry["archive"] in pinned else None
            if old is not None and sum_of(old) != sum_of(day):
                raise FaultError(f"entry {entry['sequence']} seals {day['day']} again, and the head does not cover it")
    return seals_after(entries)


def seals_after(entries: list[Entry]) -> dict[str, Archive]:
    archives: dict[str, Archive] = {}
    for entry in entries:
        if "archive" not in entry:
            continue
        archive = archives.setdefault(entry["archive"], Archive(entry["dated_by"]))
        for day in entry.get("days", []):
            archive.seals[day["day"]] = day
        for span in entry.get("empty", []):
            for n in range(
                date.fromisoformat(span["from"]).toordinal(), date.fromisoformat(span["to"]).toordinal() + 1
            ):
                name = date.fromordinal(n).isoformat()
                archive.seals.setdefault(name, Day(day=name, rows=0))
        if entry["kind"] == "expire":
            kept = {day["day"] for day in entry.get("days", [])}
            for name in archive.seals:
                if archive.expired_before <= name < entry["before"] and name not in kept:
                    archive.seals[name] = Day(day=name, rows=0)
            archive.expired_before = max(archive.expired_before, entry["before"])
    return archives


def read_time(text: str) -> tuple[int, int]:
    """Returns the nanoseconds since 1970, and the offset in seconds. Python's own times end at microseconds."""
    clock, nanoseconds, zone = text[:19], text[20:29], text[29:]
    offset = 0 if zone in {"", "Z"} else int(zone[0] + "1") * (int(zone[1:3]) * 3600 + int(zone[4:]) * 60)
    seconds = (datetime.fromisoformat(clock + "Z") - EPOCH) // timedelta(seconds=1) - offset
    return seconds * 10**9 + int(nanoseconds), offset


def float_text(value: float) -> str:
    if value == 0 or not math.isfinite(value):
        return "0" if value == 0 else str(value)
    fraction, exponent = math.frexp(value)
    return f"{int(fraction * 2**53)}p{exponent - 53}"


def value_text(column: Column, value: Value) -> str:
    match column["type"], value:
        case "VARCHAR" | "TIME" | "BINARY", str():
            return f"s{len(str(value).encode())}:{value}"
        case "NUMBER", Decimal() | int() as number:
            text = f"{Decimal(number):.{column.get('scale', 0)}f}"
            if Decimal(text) == number:
                return "n" + text
        case "FLOAT", float() as real:
            return "f" + float_text(real)
        case "BOOLEAN", bool():
            return "btrue" if value else "bfalse"
        case "DATE", date():
            return f"d{value}"
        case "TIMESTAMP_LTZ", str() as text:
            return f"t{read_time(text)[0]}"
        case "TIMESTAMP_NTZ", str() as text:
            return f"w{read_time(text)[0]}"
        case "TIMESTAMP_TZ", str() as text:
            return "z{},{}".format(*read_time(text))
        case "VARIANT" | "OBJECT" | "ARRAY", str() as text:
            return "j" + sha256(text)
    raise FaultError(f"{value!r} is no value of the column {column['name']}")


def day_of(value: Value | None) -> str:
    if isinstance(value, str):
        value = EPOCH.date() + timedelta(days=read_time(value)[0] // (86_400 * 10**9))
    return max(str(value or UNDATED), UNDATED)


def row_hash(columns: list[Column], row: dict[str, Value | None]) -> str:
    fields = ""
    for column in columns:
        if (value := row[column["name"]]) is not None:
            fields += f"{len(column['name'].encode())}:{column['name']}={value_text(column, value)};"
    return sha256("row:" + fields)


def digest(hashes: list[str]) -> str:
    groups = groupby(sorted(hashes), key=lambda row: row[:2])
    return sha256("day:" + "".join(sha256("group:" + "".join(rows)) for _, rows in groups))


def sum_up(folder: Path, part: Part, dated_by: str) -> dict[str, tuple[int, str]]:
    columns = sorted(part["columns"], key=lambda column: column["name"].encode())
    hashes: defaultdict[str, list[str]] = defaultdict(list)
    for file in part["files"]:
        path = (folder / file["path"]).resolve()
        if not path.is_relative_to(folder):
            raise FaultError(f"{file['path']} is outside the export")
        rows = duckdb.read_parquet(str(path), hive_partitioning=False)
        if sorted(rows.columns) != sorted(column["name"] for column in columns):
            raise FaultError(f"{file['path']} has other columns than its part")
        names = rows.columns
        while batch := rows.fetchmany(1000):
            for values in batch:
                row = dict(zip(names, values, strict=True))
                hashes[day_of(row[dated_by])].append(row_hash(columns, row))
    if extra := hashes.keys() - {day["day"] for day in part["days"]}:
        raise FaultError(f"{part['archive']} has rows of {min(extra)} in a part that does not list it")
    return {day: (len(rows), digest(rows)) for day, rows in hashes.items()}


def check(folder: Path, head: Head) -> dict[str, str]:
    texts, parts = read_manifests(folder)
    copies = {
        (part["archive"], day["day"], sum_of(day)): i
        for i, part in enumerate(parts)
        for day in part["days"]
        if all((folder / file["path"]).exists() for file in part["files"])
    }
    sums: dict[int, dict[str, tuple[int, str]]] = {}
    digests: dict[str, str] = {}
    for name, archive in seals_of(read_chain(texts, head), head).items():
        for day, seal in archive.seals.items():
            if seal["rows"] == 0:
                continue
            if (i := copies.get((name, day, sum_of(seal)))) is None:
                raise FaultError(f"{name} {day} is not in the export")
            if i not in sums:
                sums[i] = sum_up(folder, parts[i], archive.dated_by)
            if sums[i].get(day) != sum_of(seal):
                raise FaultError(f"{name} {day} has other values than were sealed")
            digests[f"{name} {day}"] = sums[i][day][1]
    return digests


def main() -> None:
    folder, head = sys.argv[1:]
    try:
        json.dump(check(Path(folder).resolve(), json.loads(Path(head).read_bytes())), sys.stdout)
    except (FaultError, OSError, duckdb.Error) as error:
        print(error, file=sys.stderr)
        sys.exit(3)


if __name__ == "__main__":
    main()
