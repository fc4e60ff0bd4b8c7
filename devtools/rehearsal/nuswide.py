"""Generated images in NUS-WIDE's five archives, with the quirks of the real ones."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from devtools.marks import marker_member, write_marked_zip
from devtools.rehearsal.features import Columns, draw_feature, format_rows
from devtools.rehearsal.population import Population
from devtools.rehearsal.rar import write_rar

FEATURE_ARCHIVE = "NUS_WID_Low_Level_Features.rar"
ARCHIVES = (FEATURE_ARCHIVE, "NUS_WID_Tags.zip", "Groundtruth.zip", "ConceptsList.zip", "ImageList.zip")
# Set from the spectra and the skewness of real rows.
FEATURES = {
    "CH": Columns(64, decay=1.4, plateau=0.3, skew=0.9),
    "CORR": Columns(144, decay=2.2, plateau=10, skew=0.53),
    "EDH": Columns(73, decay=1.6, plateau=0.6, skew=0.5),
    "WT": Columns(128, decay=2.0, plateau=-0.2, skew=0.25),
    "CM55": Columns(225, decay=1.0, plateau=0, skew=0.22),
}
OUTLIER = 16.4
REPEATED_IDS = 6
BAD_LABEL = "-1130179"
UNICODE_SEPARATORS = "\u2028\x85\u3000"

Members = Iterator[tuple[str, bytes]]


def write_nuswide(folder: Path, population: Population, rng: np.random.Generator) -> None:
    """Write the five `ARCHIVES`."""
    labels = population.scenes.labels
    marker = marker_member(
        images=len(labels),
        positives=int(labels.sum()),
        unlabelled=int((~labels.any(axis=1)).sum()),
        concepts=population.concepts,
    )
    ids = rng.choice(3_000_000_000, len(labels), replace=False) + 100_000
    ids[-REPEATED_IDS:] = ids[:REPEATED_IDS]
    is_test = np.isin(np.arange(1, len(labels) + 1) % 5, (0, 2))
    splits = {"Train": ~is_test, "Test": is_test}
    zips = {
        "NUS_WID_Tags.zip": _tag_members(population, ids),
        "Groundtruth.zip": _label_members(population, splits),
        "ConceptsList.zip": iter([("Concepts81.txt", _lines(population.concepts, "\r\n"))]),
        "ImageList.zip": _list_members(ids, splits),
    }
    for name, members in zips.items():
        listed = list(members)
        write_marked_zip(folder / name, marker, (listed[index] for index in rng.permutation(len(listed))))
    features = [
        (
            f"Low_Level_Features/Normalized_{name}.dat",
            _feature_text(rng, population.appearances, FEATURES[name]),
        )
        for name in rng.permutation(list(FEATURES)).tolist()
    ]
    unused = ("Low_Level_Features/BoW_int.dat", _lines(["0 1 0 2 "] * len(labels), "\n"))
    write_rar(folder / FEATURE_ARCHIVE, [marker, unused, *features])


def _lines(lines: Iterable[str], end: str) -> bytes:
    return (end.join(lines) + end).encode()


def _tag_members(population: Population, ids: np.ndarray) -> Members:
    rows = [f"{photo}      {' '.join(tags)} " for photo, tags in zip(ids, population.tags, strict=True)]
    for row, separator in enumerate(UNICODE_SEPARATORS, 10):
        rows[row] += f"東京{separator}夜景 "
    rows[20] = f"{ids[20]}      "
    yield "All_Tags.txt", _lines(rows, "\r\n")
    # These look like labels, but only say whether a concept's name is among the tags.
    named = (
        " ".join("01"[name in tags] for name in population.concepts) for tags in map(set, population.tags)
    )
    yield "AllTags81.txt", _lines(named, "\n")
    yield "Final_Tag_List.txt", _lines(population.concepts, "\r\n")


def _label_members(population: Population, splits: dict[str, np.ndarray]) -> Members:
    yield from (("AllLabels/", b""), ("TrainTestLabels/", b""))
    spoilt = "lake" if "lake" in population.concepts else population.concepts[0]
    for concept, shown in zip(population.concepts, population.scenes.labels.T, strict=True):
        lines = np.where(shown, b"1\n", b"0\n")
        yield f"AllLabels/Labels_{concept}.txt", lines.tobytes()
        for split, rows in splits.items():
            text = lines[rows].tobytes()
            if (concept, split) == (spoilt, "Train"):
                text = text.replace(b"0", BAD_LABEL.encode(), 1)
            yield f"TrainTestLabels/Labels_{concept}_{split}.txt", text


def _list_members(ids: np.ndarray, splits: dict[str, np.ndarray]) -> Members:
    # The real folders are crawl queries, some with underscores.
    queries = ("zebra", "actor", "hot_air")
    names = np.array(
        [f"{queries[row * 3 // len(ids)]}\\{row % 1000 + 1:04}_{photo}.jpg" for row, photo in enumerate(ids)]
    )
    yield "ImageList/Imagelist.txt", _lines(names, "\r\n")
    for split, rows in splits.items():
        yield f"ImageList/{split}Imagelist.txt", _lines(names[rows], "\r\n")


def _feature_text(rng: np.random.Generator, appearances: np.ndarray, columns: Columns) -> Iterator[bytes]:
    """Columns with mean 0 and s.d. 1/3."""
    deviation = float(np.sqrt(np.expm1(columns.skew**2)))
    for block in draw_feature(rng, appearances, columns):
        values = np.minimum((block - 1) / (3 * deviation), 99)
        values.flat[rng.integers(values.size)] = OUTLIER
        yield b"\n".join(format_rows(values, b" ")) + b"\n"
