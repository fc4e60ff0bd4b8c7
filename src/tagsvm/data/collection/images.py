"""A collection's images and tags, from images.csv or from the photos' own keywords."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from tagsvm.data.collection.layout import images_table
from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.imageset import ImageSet, Origin
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

COLUMNS = ("id", "tags", "split", "labels")
IS_TEST = {"": False, "train": False, "test": True}


def read_images(folder: Path) -> ImageSet:
    """The images of a collection, or of a plain folder of photos, whose rows are all `train`."""
    origin: Origin = "generated" if (folder / GENERATED_MARK).exists() else "collection"
    table = images_table(folder)
    return _read_table(table, origin) if table else _read_photos(folder, origin)


def _read_photos(folder: Path, origin: Origin) -> ImageSet:
    from tagsvm.data.pictures.keywords import read_keywords
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(folder) as pictures:
        ids, tags = pictures.ids, WordSets.from_lists(read_keywords(pictures))
    no_labels = WordSets.from_lists([] for _ in ids)
    return ImageSet(ids, tags, np.zeros(len(ids), bool), no_labels, np.zeros(len(ids), bool), origin)


def _read_table(path: Path, origin: Origin) -> ImageSet:
    lines: dict[str, int] = {}
    splits, tag_cells, label_cells = [], [], []
    for line, image_id, tags, split, labels in _read_cells(path):
        if not image_id:
            raise InputError(f"{path}, line {line}: the id is empty. Fill it in, or delete the row.")
        if (first := lines.setdefault(image_id, line)) != line:
            raise InputError(
                f"{path}, line {line}: the id '{image_id}' is already on line {first}. "
                "Give each image one row and its own id."
            )
        if (in_test := IS_TEST.get(split.lower())) is None:
            raise InputError(f"{path}, line {line}: the split '{split}' is unknown. Write train or test.")
        splits.append(in_test)
        tag_cells.append(tags)
        label_cells.append(labels.casefold())
    if not lines:
        raise InputError(f"{path} lists no images. Add a row for each below the header.")
    is_test, label_sets = np.array(splits), _split_words(label_cells)
    has_label = np.diff(label_sets.matrix.indptr) > 0
    is_labelled = np.where(is_test, has_label[is_test].any(), has_label[~is_test].any())
    return ImageSet(list(lines), _split_words(tag_cells), is_test, label_sets, is_labelled, origin)


def _read_cells(path: Path) -> Iterator[tuple[int, str, str, str, str]]:
    """Each row's line number and its cells of `COLUMNS`; a missing cell is empty."""
    header_line, separator, header = _find_header(path)
    width = max(position for position, name in enumerate(header, 1) if name)
    # The last cell of a padded row is empty, and stands in for a column that is absent.
    image_id, tags, split, labels = (header.index(name) if name in header else -1 for name in COLUMNS)
    padding = [""] * width
    for line, cells in read_rows(path, separator, header_line):
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line}: the row has {len(cells)} cells and the header {len(header)}. "
                f"Put a cell that holds {separator!r} in quotes, or separate its words with spaces."
            )
        cells += padding
        yield line, cells[image_id].strip(), cells[tags], cells[split].strip(), cells[labels]


def _find_header(path: Path) -> tuple[int, str, list[str]]:
    found = find_row(path, lambda names: "id" in names and "tags" in names)
    if not found:
        raise InputError(f"{path} has no header with the columns id and tags. Begin it with 'id,tags'.")
    line, _, header = found
    for name in COLUMNS:
        if header.count(name) > 1:
            raise InputError(f"{path}, line {line}: there are two columns named '{name}'. Keep one.")
    return found


def _split_words(cells: Iterable[str]) -> WordSets:
    return WordSets.from_lists(cell.replace(",", " ").replace(";", " ").split() for cell in cells)
