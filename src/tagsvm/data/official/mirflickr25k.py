"""MIRFLICKR-25K's two zips. Row i is image i + 1, and every image is annotated."""

import re
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import ImageSet, Origin
from tagsvm.data.official import catalogue, mirflickr
from tagsvm.data.official.faults import REPLACE, check_count
from tagsvm.data.official.inputs import Located, locate_part, require
from tagsvm.data.official.members import generated_counts
from tagsvm.data.official.words import word_sets
from tagsvm.data.official.zips import open_zip
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

OFFICIAL_COUNTS = mirflickr.OFFICIAL_COUNTS | {"images": mirflickr.OFFICIAL_COUNTS["test"]}
# The folder tags_raw has files of the same names, with the tags as they were typed.
_TAG_FILE = re.compile(r"(?:^|[/\\])tags[/\\]tags([0-9]+)\.txt$", re.IGNORECASE)


def read_images(data_dir: Path) -> ImageSet:
    """The tags and labels. The odd image numbers are the pool, and the even ones the test set."""
    generated = generated_counts(locate_part(data_dir, "mirflickr25k", "tags"))
    counts = generated or OFFICIAL_COUNTS
    n_images = counts["images"]
    labels = mirflickr.read_labels(require(data_dir, catalogue.MIRFLICKR25K_LABELS), counts, n_images)
    tags = _read_tags(require(data_dir, catalogue.MIRFLICKR25K_TAGS), n_images)
    is_test = np.arange(1, n_images + 1) % 2 == 0
    origin: Origin = "generated" if generated else "official"
    return ImageSet(mirflickr.image_ids(n_images), tags, is_test, labels, np.ones(n_images, bool), origin)


def _read_tags(found: Located, n_images: int) -> WordSets:
    with open_zip(found.place) as archive:
        paths = {int(match[1]): path for path in archive.namelist() if (match := _TAG_FILE.search(path))}
        check_count(found.place, "files in meta/tags", len(paths), n_images)
        numbers = range(1, n_images + 1)
        if lacking := set(numbers) - paths.keys():
            raise InputError(f"{found.place} lacks meta/tags/tags{min(lacking)}.txt. {REPLACE}")
        return word_sets(archive.read(paths[number]) for number in numbers)
