"""Drawing both data sets, and writing their archives."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from devtools.marks import earlier_archives
from devtools.rehearsal import mirflickr, nuswide
from devtools.rehearsal.population import Design, Population, draw_population
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.corpus import brown_tokens
from tagsvm.data.generate.tags import Habits
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.errors import InputError
from tagsvm.method.seeds import generator

_TINY = Design(
    images=1000,
    concepts=("beach", "cars", "castle", "coral"),
    mean_prior=0.14,
    prior_spread=0.3,
    settings=8,
    vocabulary=600,
    habits=Habits(other_words=8, recall=(0.6, 0.8), precision=(0.6, 0.8)),
    clarity=0.8,
)
DESIGNS = {
    "tiny": {"nuswide": _TINY, "mirflickr": replace(_TINY, concepts=("dog", "male", "sea", "tree"))},
    "full": {
        "nuswide": Design(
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
        "mirflickr": Design(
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
    if size not in DESIGNS:
        raise InputError(f"There is no rehearsal of size '{size}'. Choose {' or '.join(DESIGNS)}.")
    raw_dir = Path(raw_dir)
    # All go first, so that a kill cannot leave archives of two rehearsals side by side.
    earlier = earlier_archives(raw_dir / "nuswide", nuswide.ARCHIVES)
    for path in earlier + earlier_archives(raw_dir / "mirflickr", mirflickr.ARCHIVES):
        path.unlink()

    def population(dataset: str) -> Population:
        terms = read_concepts(OFFICIAL[dataset].terms)
        return draw_population(generator(seed, "rehearsal", dataset), DESIGNS[size][dataset], terms, words)

    rng = generator(seed, "rehearsal", "archives")
    nuswide.write_nuswide(raw_dir / "nuswide", population("nuswide"), rng)
    mirflickr.write_mirflickr(
        raw_dir / "mirflickr", population("mirflickr"), MIRFLICKR_TEST_IMAGES[size], rng
    )


def brown_words(location: Path) -> list[str]:
    """Brown's lower-case words, those in the most documents first."""
    counts = Counter(word for tokens in brown_tokens(location) for word in sorted(set(tokens)))
    return [word for word, _ in counts.most_common() if word.isalpha() and word.islower()]
