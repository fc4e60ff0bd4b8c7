"""Write generated archives of the official layout: tiny for tests, full-size for benchmarks."""

import argparse
from pathlib import Path

from devtools.rehearsal.write import DESIGNS, brown_words, write_rehearsal
from tagsvm.data.official.inputs import nltk_search_path
from tagsvm.errors import InputError


def _installed_brown() -> Path:
    for root in nltk_search_path():
        for location in (Path(root, "corpora/brown.zip"), Path(root, "corpora/brown")):
            if location.exists():
                return location
    raise InputError("The full size takes its words from Brown. Set NLTK_DATA, or give --brown brown.zip.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw_dir", type=Path, help="gets the folders nuswide and mirflickr")
    parser.add_argument("--size", choices=list(DESIGNS), default="tiny")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--brown", type=Path, help="brown.zip (default for the full size: NLTK's copy)")
    options = parser.parse_args()
    try:
        brown = options.brown or (_installed_brown() if options.size == "full" else None)
        write_rehearsal(options.raw_dir, options.size, options.seed, brown_words(brown) if brown else ())
    except (InputError, OSError) as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
