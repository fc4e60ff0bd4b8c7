"""Write stand-ins for the two zips of `make today`, from the real photos in TAGSVM_TEST_DATA."""

import argparse
import csv
import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from devtools.marks import earlier_archives, marker_member, write_marked_zip
from tagsvm.data.official.catalogue import MIRFLICKR25K_LABELS, MIRFLICKR25K_PICTURES
from tagsvm.data.official.mirflickr25k import OFFICIAL_COUNTS
from tagsvm.errors import InputError
from tagsvm.method.seeds import generator

(PICTURES,) = MIRFLICKR25K_PICTURES.archives
(ANNOTATIONS,) = MIRFLICKR25K_LABELS.archives
OFFICIAL_SIZE = (500, 375)  # of most of the official pictures


def write_stand_ins(raw_dir: Path, test_data: Path, pictures: int | None = None, fill: bool = False) -> None:
    """Write both zips into `raw_dir`/mirflickr25k.

    They hold the photos that have a picture, or the first `pictures` of them, numbered anew from 1. With
    `fill` they hold all 25,000 at the official size, for timing: a photo with no picture gets another's crop.
    """
    folder = Path(raw_dir) / "mirflickr25k"
    earlier = earlier_archives(folder, (PICTURES, ANNOTATIONS))
    jpegs = _real_pictures(test_data)
    if fill:
        photos = list(range(1, OFFICIAL_COUNTS["images"] + 1))
        note = (
            f"for timing only, since just {len(jpegs):,} of its {len(photos):,} pictures are the right ones"
        )
    else:
        photos = sorted(jpegs)[:pictures]
        note = f"{len(photos):,} of the real photos, reduced and numbered anew, with their common tags only"
    annotations = _annotations(test_data, photos)
    positives = sum(len(numbers) for name, numbers in annotations.items() if name.endswith("_r1.txt"))
    marker = marker_member(
        stand_in=note, images=len(photos), positives=positives, concepts=OFFICIAL_COUNTS["concepts"]
    )
    contents = _filled(jpegs, photos) if fill else (jpegs[photo] for photo in photos)
    for path in earlier:
        path.unlink()
    write_marked_zip(folder / PICTURES, marker, _members(photos, contents, _real_tags(test_data)))
    write_marked_zip(folder / ANNOTATIONS, marker, ((name, _lines(n)) for name, n in annotations.items()))


def _number(name: str) -> int:
    return int(Path(name).stem.removeprefix("im"))


def _lines(items: list) -> bytes:
    return "".join(f"{item}\r\n" for item in items).encode()


def _real_pictures(test_data: Path) -> dict[int, bytes]:
    """By official number. The larger pictures replace the thumbnails."""
    jpegs: dict[int, bytes] = {}
    for collection in ("mirflickr-10k", "mirflickr-3k"):
        with zipfile.ZipFile(test_data / collection / "images.zip") as archive:
            jpegs |= {_number(name): archive.read(name) for name in archive.namelist()}
    return jpegs


def _real_tags(test_data: Path) -> dict[int, list[str]]:
    tags: dict[int, list[str]] = {}
    for collection in ("mirflickr-tags", "mirflickr-10k"):
        with (test_data / collection / "images.csv").open(encoding="utf-8", newline="") as file:
            tags |= {_number(row["id"]): row["tags"].split() for row in csv.DictReader(file)}
    return tags


def _annotations(test_data: Path, photos: list[int]) -> dict[str, list[int]]:
    """The new numbers that each file lists."""
    files = {}
    with zipfile.ZipFile(test_data / "official/mirflickr25k_annotations_rebuilt.zip") as archive:
        for name in archive.namelist():
            listed = set(map(int, archive.read(name).split()))
            files[name] = [number for number, photo in enumerate(photos, 1) if photo in listed]
    return files


def _filled(jpegs: dict[int, bytes], photos: list[int]) -> Iterator[bytes]:
    """Every picture is cropped differently, so that a cache of features saves no work."""
    rng = generator(0, "stand-ins")
    others = list(jpegs.values())
    for photo in photos:
        with Image.open(io.BytesIO(jpegs.get(photo) or others[photo % len(others)])) as picture:
            box = rng.uniform([0, 0, 0.9, 0.9], [0.1, 0.1, 1, 1]) * (picture.size * 2)
            enlarged = picture.convert("RGB").resize(OFFICIAL_SIZE, Image.Resampling.BILINEAR, tuple(box))
        enlarged.save(buffer := io.BytesIO(), "JPEG", quality=95)
        yield buffer.getvalue()


def _members(
    photos: list[int], jpegs: Iterator[bytes], tags: dict[int, list[str]]
) -> Iterator[tuple[str, bytes]]:
    for number, jpeg in enumerate(jpegs, 1):
        yield f"mirflickr/im{number}.jpg", jpeg
    # The tags as they were typed cannot be had. Other ones show if a reader takes the wrong folder.
    for number in range(1, len(photos) + 1):
        yield f"mirflickr/meta/tags_raw/tags{number}.txt", _lines(["As typed"])
    for number, photo in enumerate(photos, 1):
        yield f"mirflickr/meta/tags/tags{number}.txt", _lines(tags.get(photo, []))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw_dir", type=Path, help="gets the folder mirflickr25k")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--pictures", type=int, metavar="N", help="only the first N photos, for tests")
    size.add_argument("--fill", action="store_true", help="25,000 distinct pictures, for timing")
    options = parser.parse_args()
    if not (test_data := os.environ.get("TAGSVM_TEST_DATA")):
        parser.error("Set TAGSVM_TEST_DATA to the folder of the real test data.")
    if options.pictures is not None and options.pictures < 2:
        parser.error("A pool and a test set take at least 2 pictures.")
    try:
        write_stand_ins(options.raw_dir, Path(test_data), options.pictures, options.fill)
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
