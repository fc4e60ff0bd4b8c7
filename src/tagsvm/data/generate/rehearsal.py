"""Generated stand-ins for the official downloads: tiny for tests, full-size for benchmarks."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.corpus import brown_tokens
from tagsvm.data.generate import mirflickr, nuswide
from tagsvm.data.generate.archives import is_marked
from tagsvm.data.generate.population import Population, Recipe, draw_population
from tagsvm.data.generate.tags import Habits
from tagsvm.data.official.inputs import nltk_search_path
from tagsvm.errors import InputError
from tagsvm.method.seeds import generator

TERMS_FOLDER = Path(__file__).parents[1] / "official/terms"

_TINY = Recipe(
    images=1000,
    concepts=("beach", "cars", "castle", "coral"),
    mean_prior=0.14,
    prior_spread=0.3,
    settings=8,
    vocabulary=600,
    habits=Habits(other_words=8, recall=(0.6, 0.8), precision=(0.6, 0.8)),
    clarity=0.8,
)
RECIPES = {
    "tiny": {"nuswide": _TINY, "mirflickr": replace(_TINY, concepts=("dog", "male", "sea", "tree"))},
    "full": {
        "nuswide": Recipe(
            images=269_648,
            concepts=None,
            mean_prior=0.0232,
            prior_spread=1.5,
            settings=40,
            vocabulary=495_000,
            habits=Habits(other_words=15.5, recall=(0.3, 0.8), precision=(0.35, 0.8), commonplace=0.02),
            clarity=0.38,
            style=1.1,
            clustering=0.33,
        ),
        "mirflickr": Recipe(
            images=1_000_000,
            concepts=None,
            mean_prior=0.0714,
            prior_spread=1.2,
            settings=40,
            vocabulary=410_000,
            habits=Habits(other_words=10.2, recall=(0.3, 0.8), precision=(0.35, 0.8), commonplace=0.02),
            clarity=0.38,
            style=1.1,
            clustering=0.33,
        ),
    },
}
MIRFLICKR_TEST_IMAGES = {"tiny": 250, "full": 25_000}


def write_rehearsal(raw_dir: Path, size: str = "tiny", seed: int = 0, words: Sequence[str] = ()) -> None:
    """Write both data sets' archives into `raw_dir`/nuswide and `raw_dir`/mirflickr.

    `words` are real words, commonest first, for the head of the vocabulary; without them a corpus such as
    Brown knows few of the tags. Folders that hold anything but generated archives are refused.
    """
    if size not in RECIPES:
        raise InputError(f"There is no rehearsal of size '{size}'. Choose {' or '.join(RECIPES)}.")
    raw_dir = Path(raw_dir)
    # All go first, so that a kill cannot leave archives of two rehearsals side by side.
    for path in [*_earlier_archives(raw_dir / "nuswide"), *_earlier_archives(raw_dir / "mirflickr")]:
        path.unlink()

    def population(dataset: str) -> Population:
        terms = read_concepts(TERMS_FOLDER / f"{dataset}.yaml")
        return draw_population(generator(seed, "rehearsal", dataset), RECIPES[size][dataset], terms, words)

    rng = generator(seed, "rehearsal", "archives")
    nuswide.write_nuswide(raw_dir / "nuswide", population("nuswide"), rng)
    mirflickr.write_mirflickr(
        raw_dir / "mirflickr", population("mirflickr"), MIRFLICKR_TEST_IMAGES[size], rng
    )


def _earlier_archives(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("[!.]*"))
    for path in paths:
        if path.name not in (*nuswide.ARCHIVES, *mirflickr.ARCHIVES) or not is_marked(path):
            raise InputError(f"{path} is not a generated archive. Choose an empty folder for the rehearsal.")
    return paths


def brown_words(location: Path) -> list[str]:
    """Brown's lower-case words, those in the most documents first."""
    counts = Counter(word for tokens in brown_tokens(location) for word in sorted(set(tokens)))
    return [word for word, _ in counts.most_common() if word.isalpha() and word.islower()]


def _installed_brown() -> Path:
    for root in nltk_search_path():
        for location in (Path(root, "corpora/brown.zip"), Path(root, "corpora/brown")):
            if location.exists():
                return location
    raise InputError("The full size takes its words from Brown. Set NLTK_DATA, or give --brown brown.zip.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("raw_dir", type=Path, help="gets the folders nuswide and mirflickr")
    parser.add_argument("--size", choices=list(RECIPES), default="tiny")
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
