"""Rule `stem_tags`."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages
from tagsvm.data.storage import save_word_sets
from tagsvm.method.text import stem_words
from tagsvm.study.job import Job


def run(job: Job, images: Path) -> None:
    with StoredImages(images) as stored:
        save_word_sets(job.output, stored.tags.rename(stem_words))
