"""Split a text file into rows of cells, whichever separator and quoting it was saved with."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from rsgan_np.errors import InputError

SEPARATORS = ("\t", ";", ",", "::", "|")  # in order of preference
GAP, SPACE = r"\s{2,}", r"\s+"  # patterns, for files that have none of those


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path, encoding: str) -> str:
    advice = "Save it as CSV in UTF-8, or name its encoding: --encoding cp1252, --encoding utf-16"
    try:
        text = path.read_text(encoding)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeError as error:
        line = ""
        if isinstance(error, UnicodeDecodeError):
            line = f", line {len((error.object[: error.start] + b'.').splitlines())}"
        raise InputError(f"{path}{line}: not {encoding} text. {advice}") from None
    if "\0" in text:
        raise InputError(f"{path}: not {encoding} text. {advice}")
    return text.replace("\ufeff", "")


def find_separator(text: str) -> str:
    """The separator that splits the most lines into one same number of cells."""
    bare = re.sub(r'"[^"]*"', "q", text[:100_000])
    sample = [line.strip(" ") for line in bare.split("\n") if line.strip()]
    sample = [line for line in sample if line[0] not in "#%"] or sample
    sample = [re.sub(r"([,;])\t", r"\1", line) for line in islice(sample, 200)]

    def agreement(pattern: str) -> int:
        widths = Counter(len(re.split(pattern, line)) for line in sample)
        return max((lines for width, lines in widths.items() if width > 1), default=0)

    scores = {separator: agreement(re.escape(separator)) for separator in SEPARATORS}
    if all(
        re.fullmatch(r"[^,]+\s[^,]+\s\d+,\d+(\s[^,]*)?", line) for line in sample if "," in line
    ):
        scores[","] = 0  # "ann x 4,5": these are decimal commas
    best = max(scores, key=scores.__getitem__)
    if 2 * scores[best] >= max(agreement(SPACE), 1):
        return best
    has_words = any(re.search(r"[^\d\s.,] \S", line) for line in sample)
    return GAP if has_words and agreement(GAP) >= agreement(SPACE) else SPACE


def split_rows(text: str, separator: str) -> Iterator[Row]:
    """Every row that has content. Cells are stripped of spaces, and of quotes around the whole.

    The csv module would turn `"Weird Al" Yankovic` into another name, and cannot split on a gap.
    """
    spaced = separator in (GAP, SPACE)
    between = separator.replace(r"\s", r"[^\S\n]") if spaced else re.escape(separator)
    pad = "" if spaced else " *" if separator == "\t" else r"[^\S\n]*"
    cell = re.compile(rf'(?:{pad}"([^"]*(?:""[^"]*)*)"{pad}|(.*?))(?:[^\S\n]*$|({between}))', re.M)
    split = re.compile(between).split
    start, number = 0, 1
    while start < len(text):
        end = text.find("\n", start)
        end = len(text) if end < 0 else end
        line = text[start:end]
        if '"' in line:  # cell by cell, as a quoted cell may hold separators and line breaks
            cells, more = [], True
            end = start + (len(line) - len(line.lstrip()) if spaced else 0)
            while more and (match := cell.match(text, end)):
                cells.append(match[2] if match[1] is None else match[1].replace('""', '"'))
                end, more = match.end(), match[3] is not None
        else:
            cells = split(line.strip() if spaced else line)
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(number, cells)
        number += 1 + text.count("\n", start, end)
        start = end + 1
