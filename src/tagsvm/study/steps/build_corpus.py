"""Rule `build_corpus`: the texts that word similarities are counted in."""

from pathlib import Path

from tagsvm.data.corpus import read_brown, read_text_corpus
from tagsvm.data.imageset import StoredImages
from tagsvm.data.official.inputs import lexicon_zip_or_folder
from tagsvm.data.storage import load_word_sets, save_word_sets
from tagsvm.study.job import Job, Source

_BROWN_UNITS = {"brown": "document", "brown_paragraphs": "paragraph", "brown_sentences": "sentence"}


def run(
    job: Job,
    images: list[Path],
    stems: list[Path],
    corpus_source: Source | None,
    downloaded: Path | None = None,
) -> None:
    """With no source, the corpus is the pool's tags in the one file of `images` and of `stems`."""
    if corpus_source is None:
        with StoredImages(images[0]) as stored:
            texts = load_word_sets(stems[0]).take(stored.pool_rows)
    elif corpus_source.kind == "file":
        texts = read_text_corpus(Path(corpus_source.place))
    else:
        brown = lexicon_zip_or_folder(Path(corpus_source.place), "brown")
        texts = read_brown(brown, _BROWN_UNITS[job.wildcards["corpus"]])
    save_word_sets(job.output, texts)
