"""Rule `prepare_images`: ids, tags, split and labels."""

from pathlib import Path

from tagsvm.data.imageset import write_images
from tagsvm.errors import InputError
from tagsvm.study.job import Job, Source
from tagsvm.study.refusals import noting_refusal


def run(job: Job, tag_source: Source, label_phrases: list[str], downloaded: Path | None = None) -> None:
    place = Path(tag_source.place)
    if tag_source.kind == "official":
        from tagsvm.data.official import readers

        with noting_refusal(tag_source):
            images = readers.read_images(place, job.wildcards["dataset"])
    else:
        from tagsvm.data.collection.images import read_images

        images = read_images(place, label_phrases)
    if images.is_test.all():
        raise InputError(f"{place} has no `train` row to learn from. Check the column `split`.")
    write_images(job.output, images)
