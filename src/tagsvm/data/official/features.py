"""The features that come as downloads: NUS-WIDE's five, and MIR FLICKR's edge histogram."""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from tagsvm.data.official import catalogue
from tagsvm.data.official.faults import REPLACE, check_count
from tagsvm.data.official.inputs import Located, require
from tagsvm.data.official.members import Member, check_holds, check_same_origin, member_names, read_members
from tagsvm.data.official.numbered import numbered_files
from tagsvm.data.official.numbers import parse_rows
from tagsvm.data.official.nuswide import official_split
from tagsvm.errors import InputError

Blocks = Iterator[tuple[str, np.ndarray]]  # a feature's name, and its next rows
MOST_BAD_HISTOGRAMS = 100  # five of the million pictures are known to be corrupt
_NUSWIDE_FILE = re.compile(r"(?:(train|test)_)?normalized_(\w+)\.dat")

logger = logging.getLogger(__name__)


def read_features(data_dir: Path, dataset: str, n_images: int, threads: int = 1) -> tuple[Blocks, np.ndarray]:
    """The blocks, and a mask of the images that have features, which is final once all blocks are read."""
    found = require(data_dir, catalogue.contents_of(dataset, "features")[0])
    check_holds(found)
    check_same_origin(data_dir, found)
    present = np.ones(n_images, bool)
    if dataset == "nuswide":
        return _nuswide_blocks(found, n_images, threads), present
    return _histogram_blocks(found.place, present, threads), present


def _histogram_blocks(path: Path, present: np.ndarray, threads: int) -> Blocks:
    ((name, width),) = catalogue.MIRFLICKR_FEATURE_WIDTHS.items()
    most_bad = min(MOST_BAD_HISTOGRAMS, max(1, len(present) // 100))
    bad: list[str] = []
    done = 0
    for files in numbered_files(path, len(present)):
        ends = np.cumsum([len(file) + 1 for file in files])
        block, faults = parse_rows(b" ".join([*files, b""]), ends, width, threads)
        negative = (np.flatnonzero(block < 0) // width).tolist()
        for row, fault in sorted((dict.fromkeys(negative, "a negative number") | faults).items()):
            block[row] = 0
            present[done + row] = False
            bad.append(f"{done + row}.txt holds {fault}")
        if len(bad) > most_bad:
            raise InputError(f"{path} has over {most_bad} bad histograms: {'; '.join(bad[:3])}. {REPLACE}")
        done += len(files)
        yield name, block
    if bad:
        logger.warning("Images with a bad histogram in %s are left out: %s.", path.name, "; ".join(bad))


def _nuswide_blocks(found: Located, n_images: int, threads: int) -> Blocks:
    """A feature's whole file if the copy has it; else its two halves, interleaved as the split is."""
    names = set(filter(found.content.pattern.fullmatch, map(str.lower, member_names(found))))
    wanted = names - {f"{half}_{name}" for name in names for half in ("train", "test")}
    is_test = official_split(n_images)
    half_read: dict[str, np.ndarray] = {}
    for member in read_members(found, lambda name: name.lower() in wanted):
        ((half, name),) = _NUSWIDE_FILE.findall(member.name)
        name = name.upper()
        width = catalogue.NUSWIDE_FEATURE_WIDTHS[name]
        if not half:
            yield from ((name, block) for block in _rows_of(member, width, n_images, threads))
            continue
        is_second = name in half_read
        values = half_read.setdefault(name, np.empty((n_images, width), np.float32))
        rows = np.flatnonzero(is_test == (half == "test"))
        values[rows] = np.concatenate(list(_rows_of(member, width, len(rows), threads)))
        if is_second:
            yield name, half_read.pop(name)


def _rows_of(member: Member, width: int, n_rows: int, threads: int) -> Iterator[np.ndarray]:
    done = 0
    rest = b""
    for chunk in chain(member.chunks, [b"\n"]):
        text = (rest + chunk).removeprefix(codecs.BOM_UTF8)
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1
        rest = text[ends.max(initial=0) :]
        block, faults = parse_rows(text, ends, width, threads)
        for blanks_before, (line, fault) in enumerate(faults.items()):
            if not text[ends[line - 1] if line else 0 : ends[line]].isspace():
                row = done + line - blanks_before + 1
                raise InputError(f"Row {row:,} of {member.place} holds {fault}. {REPLACE}")
        block = np.delete(block, list(faults), axis=0) if faults else block
        done += len(block)
        if len(block) and done <= n_rows:
            yield block
    check_count(member.place, "rows", done, n_rows)
