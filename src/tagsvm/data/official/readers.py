"""An official data set's images, and the way from its rows to its pictures."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tagsvm.data.imageset import ImageSet
from tagsvm.data.official import mirflickr, mirflickr25k, nuswide
from tagsvm.data.official.catalogue import contents_of
from tagsvm.data.official.inputs import require
from tagsvm.data.official.members import check_same_origin
from tagsvm.data.official.zips import base_name
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError

_READERS = {"nuswide": nuswide, "mirflickr": mirflickr, "mirflickr25k": mirflickr25k}
MOST_WITHOUT_PICTURE = 0.01  # beyond this share, a copy is not the data set any more

logger = logging.getLogger(__name__)


def read_images(data_dir: Path, dataset: str) -> ImageSet:
    """The tags, the ground truth and the split."""
    return _READERS[dataset].read_images(data_dir)


def find_pictures(data_dir: Path, dataset: str, ids: Sequence[str]) -> tuple[Path, list[str | None]]:
    """The folder or zip of a data set's pictures, and each image's name in it: None if it has no picture."""
    from tagsvm.data.pictures.source import open_pictures

    found = require(data_dir, contents_of(dataset, "pictures")[0])
    check_same_origin(data_dir, found)
    with open_pictures(found.place) as pictures:
        # Copies differ in their folders, but all end a picture's name with its id.
        by_id = {nuswide.photo_id(base_name(name)): name for name in reversed(pictures.picture_names)}
    return found.place, [by_id.get(nuswide.photo_id(image)) for image in ids]


def locate_pictures(data_dir: Path, dataset: str, ids: Sequence[str]) -> tuple[Path, list[str | None]]:
    """As `find_pictures` for all of a data set's images, of which only a few may lack a picture."""
    place, names = find_pictures(data_dir, dataset, ids)
    lacking = [image for image, name in zip(ids, names, strict=True) if name is None]
    if len(lacking) > MOST_WITHOUT_PICTURE * len(ids):
        raise InputError(
            f"{place} has no picture for {name_some(lacking)} of the {len(ids):,} images. Get the "
            "whole set, in which each picture's name ends with its id (see docs/data.md)."
        )
    if lacking:
        logger.warning("%s has no picture for %s. They are left out.", place.name, name_some(lacking))
    return place, names
