"""Rule `build_corpus`."""

from pathlib import Path

from tagsvm.data.corpus import read_brown, read_text_corpus
from tagsvm.data.imageset import StoredImages
from tagsvm.data.official.inputs import lexicon_zip_or_folder
from tagsvm.data.storage import load_word_sets, save_word_sets
from tagsvm.study.job import Job


def from_brown(job: Job, data_dir: str, unit: str) -> None:
    save_word_sets(job.output, read_brown(lexicon_zip_or_folder(Path(data_dir), "brown"), unit))


def from_file(job: Job, path: str) -> None:
    save_word_sets(job.output, read_text_corpus(Path(path)))


def from_tags(job: Job, images: Path, stems: Path) -> None:
    with StoredImages(images) as stored:
        save_word_sets(job.output, load_word_sets(stems).take(stored.pool_rows))
