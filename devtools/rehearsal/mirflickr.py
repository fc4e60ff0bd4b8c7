"""Generated images in MIRFLICKR's three archives, with the quirks of the real ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from devtools.marks import marker_member, write_marked_zip
from devtools.rehearsal.features import Columns, draw_feature, format_rows
from devtools.rehearsal.population import Population

ARCHIVES = ("tags.zip", "features_edgehistogram.zip", "mirflickr25k_annotations_v080.zip")
EDGE_HISTOGRAM = Columns(150, decay=1.3, plateau=0.5, skew=0.6)
# As in MPEG-7's descriptor, the first 80 bins take eight values each.
LOCAL_BINS, LEVELS, STEP = 80, 8, 0.047049
EDGE_MEAN = 0.15
FOLDER_SIZE = 10_000

Members = Iterator[tuple[str, bytes]]


def write_mirflickr(folder: Path, population: Population, test: int, rng: np.random.Generator) -> None:
    """Write the three `ARCHIVES`. The first `test` images are annotated."""
    marker = marker_member(
        images=len(population.tags),
        test=test,
        positives=int(population.scenes.labels[:test].sum()),
        concepts=population.concepts,
    )
    contents = (
        _tag_members(population, rng),
        _feature_members(population, rng),
        _annotations(population, test),
    )
    for name, members in zip(ARCHIVES, contents, strict=True):
        write_marked_zip(folder / name, marker, members)


def _member_name(root: str, index: int) -> str:
    return f"{root}/{index // FOLDER_SIZE}/{index}.txt"


def _tag_members(population: Population, rng: np.random.Generator) -> Members:
    yield from (("tags/", b""), ("tags/.DS_Store", b"\0\0\0\1Bud1"), ("tags/0/", b""))
    oddities = {10: "東京\u2028夜景\r\n".encode(), 11: b"caf\xe9\r\n"}
    for index in rng.permutation(len(population.tags)).tolist():
        text = "".join(f"{tag}\r\n" for tag in population.tags[index]).encode()
        yield _member_name("tags", index), text + oddities.get(index, b"")


def _feature_members(population: Population, rng: np.random.Generator) -> Members:
    root = "features_edgehistogram"
    names = "".join(f"bin{column}\n" for column in range(EDGE_HISTOGRAM.dimensions)).encode()
    yield from (
        (f"{root}/", b""),
        (f"{root}/feature_names.txt", names),
        (f"{root}/0/.DS_Store", b"\0\0\0\1Bud1"),
    )
    order = rng.permutation(len(population.tags))
    indices = iter(order.tolist())
    for block in draw_feature(rng, population.appearances[order], EDGE_HISTOGRAM):
        values = np.minimum(EDGE_MEAN * block, 1)
        values[:, :LOCAL_BINS] = STEP * np.minimum(values[:, :LOCAL_BINS] // STEP, LEVELS - 1)
        for text in format_rows(values, b"\n"):
            yield _member_name(root, next(indices)), text


def _annotations(population: Population, test: int) -> Members:
    """Image numbers count from 1. Only the `_r1` files are the paper's labels."""
    labels, nearness = population.scenes.labels[:test], population.scenes.nearness[:test]
    files = {"sky": nearness.sum(axis=1) > 0}
    for concept, shown, near in zip(population.concepts, labels.T, nearness.T, strict=True):
        files[concept] = near > np.quantile(near, max(0, 0.99 - 2 * shown.mean()))
        files[f"{concept}_r1"] = shown
    yield "README.txt", b"Generated annotations.\r\n"
    for name, positive in files.items():
        yield f"{name}.txt", "".join(f"{index + 1}\r\n" for index in np.flatnonzero(positive)).encode()
