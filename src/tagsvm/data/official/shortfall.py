"""The one message that says what is missing, how to get it, and what can run without it."""

from dataclasses import dataclass, field
from pathlib import Path

from tagsvm.data.official.catalogue import LEXICONS, Content
from tagsvm.data.official.inputs import raw_folder


@dataclass
class Shortfall:
    """What stands between a run and its inputs."""

    data_dir: Path
    missing: dict[Content, list[str]] = field(default_factory=dict)  # with what each source answered
    unusable: dict[Content, str] = field(default_factory=dict)
    postponed: list[Content] = field(default_factory=list)  # not here, but a source answers

    def __bool__(self) -> bool:
        return bool(self.missing or self.unusable)

    def message(self, parts: list[tuple[str, str]]) -> str:
        """`parts` are the (dataset, part) pairs of the whole run."""
        paragraphs = ["Some inputs are missing or cannot be used."]
        paragraphs += [self._how_to_get(content, answers) for content, answers in self.missing.items()]
        paragraphs += dict.fromkeys(self.unusable.values())
        if self.postponed:
            names = ", ".join(dict.fromkeys(content.archives[0].name for content in self.postponed))
            paragraphs.append(f"Not here yet, but a source answers, so a later run can download: {names}.")
        paragraphs.append("Then run the same command again. Unfinished downloads resume.")
        return "\n\n".join(paragraphs + self._what_can_run(parts))

    def _how_to_get(self, content: Content, answers: list[str]) -> str:
        names = " or ".join(archive.name for archive in content.archives)
        folder = raw_folder(self.data_dir, content.dataset).absolute()
        return "\n".join(
            [
                f"{names} is missing ({content.dataset}: {content.name}).",
                *(f"  Tried {answer}" for answer in answers),
                *(f"  Get {archive.name} from {archive.page}" for archive in content.archives),
                f"  Put it in {folder}",
            ]
        )

    def _what_can_run(self, parts: list[tuple[str, str]]) -> list[str]:
        lacking = {(content.dataset, content.part) for content in (*self.missing, *self.unusable)}
        if any(dataset in LEXICONS for dataset, _ in lacking):
            return []
        datasets = list(dict.fromkeys(dataset for dataset, _ in parts if dataset not in LEXICONS))
        with_tags = [dataset for dataset in datasets if (dataset, "tags") not in lacking]
        whole = [d for d in with_tags if (d, "features") in parts and (d, "features") not in lacking]
        offers = []
        if whole:
            offers.append(_offer(f"To run the study on {' and '.join(whole)} alone", [], whole))
        if with_tags != whole:
            only = with_tags if with_tags != datasets else []
            offers.append(
                _offer("To run the tag experiments (Tables I to III), with no features", ["tags"], only)
            )
        return offers


def _offer(purpose: str, targets: list[str], datasets: list[str]) -> str:
    setting = f"datasets=[{','.join(datasets)}]"
    for_make = f'"{" ".join([*targets, "--config", setting])}"' if datasets else " ".join(targets)
    # Quoted, because zsh takes the brackets for a file pattern.
    for_snakemake = " ".join([*targets, "--config", f"'{setting}'"] if datasets else targets)
    return f"{purpose}:\n  make paper ARGS={for_make}\n  (or: snakemake --cores 2 {for_snakemake})"
