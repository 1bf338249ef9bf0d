"""Two columns of names from a text file as people save it: an edge list, or nodes and groups."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Row = tuple[int, list[str]]  # the line number and the fields
Header = tuple[str, str]  # patterns for the titles of the two columns

_STEM = "(node|vertex|id|name|user|gene|protein|v|item|person|actor|author)"
EDGES = (
    rf"(source|src|from|sender|origin|head|tail|start)(node)?(id|name)?|{_STEM}(1|a|from)|[ui]",
    rf"(target|tgt|dst|dest|destination|to|receiver|head|tail|end)(node)?(id|name)?|{_STEM}(2|b|to)|[vj]",
)
GROUPS = (
    "(node|vertex)(id|name)?|id|name",
    "community|group|cluster|class|label|block|truth|value|club",
)
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_TITLE_ROWS = 10  # a header is looked for among this many rows


@dataclass
class Pairs:
    pairs: list[tuple[str, str]]
    notes: list[str]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise ValueError(f"{path}, line {line}: this is not UTF-8 text; save it as UTF-8") from None


def read_pairs(path: Path, header: Header) -> Pairs:
    rows = [row for row in _split(path) if any(row[1])]
    if not rows:
        raise ValueError(f"{path}: the file is empty, or has only comments")
    start, columns = _find_header(rows, header)
    notes = [f"line {number} is a header or a title: {' '.join(x)}" for number, x in rows[:start]]
    if start == len(rows):
        raise ValueError(f"{path}, line {rows[-1][0]}: nothing follows the header")
    first, second = columns or (0, 1)
    width = len(rows[start - 1][1]) if columns else 0
    pairs, unused = [], False
    for number, fields in rows[start:]:
        if len(fields) <= max(first, second) or not (fields[first] and fields[second]):
            raise ValueError(f"{path}, line {number}: expected two names, and found {fields}")
        extra = [field for field in fields[max(width, 2) :] if field]
        if extra and (len(extra) > 2 or not all(map(_NUMBER.fullmatch, extra))):
            raise ValueError(
                f"{path}, line {number}: cannot tell which two of {fields[:6]} are the names. "
                "Name each column in a header, and quote a name that holds the separator"
            )
        unused |= len(fields) - fields.count("") > 2
        pairs.append((fields[first], fields[second]))
    return Pairs(pairs, notes + ["weights and other further columns were not used"] * unused)


def _split(path: Path) -> Iterator[Row]:
    lines = [
        # networkx ends a line with a dict of the edge's attributes, which counts as one weight.
        (number, re.sub(r"\{('.*)?\}$", lambda found: "1" * bool(found[1]), line.rstrip()))
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if line.strip() and line.lstrip()[0] not in "#%"
    ]
    separator = _separator([line for _, line in lines[-1000:]])
    for number, line in lines:
        delimiter = separator if separator != "\t" or "\t" in line else " "
        text = line.replace("\t", " ").strip() if delimiter == " " else line
        try:
            fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error as error:
            raise ValueError(f"{path}, line {number}: {error}") from None
        fields = [field.strip() for field in fields]
        remark = next((i for i, x in enumerate(fields[2:], 2) if x.startswith("#")), None)
        yield number, fields[: remark if delimiter == " " else None]


def _separator(lines: list[str]) -> str:
    """The first that at least half of the lines hold, outside quotes and decimal commas."""
    bare = [re.sub(r'"[^"]*"|(?<=\s)#\s.*', "x", line) for line in lines]
    bare = [re.sub(r"^(\s*[^\s,]+\s+[^\s,]+\s+-?\d+),\d+$", r"\1", line) for line in bare]
    return next((x for x in "\t;," if 2 * sum(x in line for line in bare) >= len(bare)), " ")


def _find_header(rows: list[Row], header: Header) -> tuple[int, tuple[int, int] | None]:
    """Where the data start, and the two columns if a header names them."""
    for start, (_, fields) in enumerate(rows[:_TITLE_ROWS], 1):
        titles = [re.sub(r"[\W_]", "", field).lower() for field in fields]
        first, second = ([i for i, x in enumerate(titles) if re.fullmatch(p, x)] for p in header)
        columns = next(((i, j) for i in first for j in second if i != j), None)
        if columns is None:
            continue
        # Nodes can be called u and v, or head and tail, but those turn up again, or a sibling does.
        stems = {re.sub(r"\d+$", "", fields[i]) for i in columns}
        above = [row for row in rows[: start - 1] if len(row[1]) == len(fields) and all(row[1])]
        others = {re.sub(r"\d+$", "", x) for _, row in above + rows[start:] for x in row}
        if not stems & others or [titles[i] for i in columns] == ["source", "target"]:
            return start, columns
    # Words above nothing but numbers are a header or a title, whatever they say.
    numeric = [[bool(_NUMBER.fullmatch(x)) for x in fields if x] for _, fields in rows[:1000]]
    start = next((i for i, flags in enumerate(numeric) if all(flags)), 0)
    if (
        start < _TITLE_ROWS
        and all(map(all, numeric[start:]))
        and not any(x[0] for x in numeric[:start])
    ):
        words = [x for _, fields in rows[:start] for x in fields if x]
        return (start if len(set(words)) == len(words) and len(rows) > 3 * start else 0), None
    # So are words above a column of weights.
    if len(rows) > 1 and numeric[0][2:] == [False] and all(x[2:] == [True] for x in numeric[1:]):
        return 1, (0, 1)
    return 0, None
