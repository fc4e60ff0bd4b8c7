"""The folder of the full-size rehearsal, shared by the benchmarks that measure it."""

import os
from pathlib import Path

from devtools.rehearsal.write import brown_words, write_rehearsal
from tagsvm.data.official.fetch import fetch
from tagsvm.data.official.inputs import is_present, lexicon_zip_or_folder

FOLDER = Path(os.environ.get("TAGSVM_BENCH_DIR", "results/bench")).absolute()


def enter() -> None:
    """Work in the benchmark's folder, with the generated archives, WordNet and Brown in place."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.chdir(FOLDER)
    data = Path("data")
    for lexicon in ("wordnet", "brown"):
        fetch(data, lexicon, "tags")
    if not all(
        is_present(data, name, part) for name in ("nuswide", "mirflickr") for part in ("tags", "features")
    ):
        write_rehearsal(data / "raw", "full", words=brown_words(lexicon_zip_or_folder(data, "brown")))
