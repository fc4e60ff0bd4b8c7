"""`tagsvm.export`: one of a study's models as a detector."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagsvm.errors import InputError, suggest
from tagsvm.method.fusion import Part
from tagsvm.method.svm.kernels import Kernel
from tagsvm.study.steps.entries import Entries, Entry
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.models import KERNELS, unpack
from tagsvm.tool.arguments import PathLike, as_path
from tagsvm.tool.detector import Detector

# What the paper finds best. No AP decides, since that would pick on the test images.
_PREFERRED = {"method": "s_svm", "selection": "top_bottom", "kernel": "nonlinear"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Candidate:
    """A record of ap.csv or baselines.csv, and the entry that it comes from."""

    record: dict[str, Any]
    file: Path
    label: str


def _existing(path: Path) -> Path:
    if not path.exists():
        raise InputError(
            f"{path} is gone. Run the study again with the targets `prepare models ap`, then export."
        )
    return path


def _read_index(results: Path) -> dict[str, Any]:
    if not (path := results / "work/models.json").is_file():
        raise InputError(f"{results} holds no models of a study. Give its results_dir, once ap.csv is made.")
    return json.loads(path.read_bytes())


def _candidates(files: list[Path]) -> list[_Candidate]:
    found = []
    for file in files:
        with Entries(_existing(file)) as entries:
            found += [_Candidate(record, file, label) for label, record in entries.records()]
    return found


def _choose(candidates: list[_Candidate], wanted: dict[str, Any]) -> _Candidate:
    for key, value in wanted.items():
        known = list(dict.fromkeys(str(one.record[key]) for one in candidates if key in one.record))
        if str(value) not in known:
            hint = suggest(str(value), known) if known else "Leave it out."
            raise InputError(f"The study has no such model with the {key} '{value}'. {hint}")
        candidates = [one for one in candidates if str(one.record.get(key)) == str(value)]
    return max(candidates, key=lambda one: [one.record.get(key) == _PREFERRED[key] for key in _PREFERRED])


def _stored(chosen: _Candidate, work: Path, prepared: Path) -> tuple[Entry, Entry, PreparedFeatures]:
    """The models, their kernels, and the features that hold their vectors."""

    def below(folder: Path, path: str) -> Path:
        """The study may have run in another working folder."""
        return _existing(folder.joinpath(*Path(path).parts[-2:]))

    file, label = chosen.file, chosen.label
    with Entries(file) as entries:
        inputs = entries.inputs
    if "selection" in chosen.record:
        selection, label = label.split("/", 1)
        start = f"{chosen.record['dataset']}-{selection}-"
        file = below(work, next(one for one in inputs["models"] if Path(one).name.startswith(start)))
    features = below(prepared, inputs.get("features") or inputs["prepared"])
    with Entries(file) as entries:
        return entries[label], entries[KERNELS], PreparedFeatures(features)


def export(
    results: PathLike,
    concept: str,
    *,
    dataset: str | None = None,
    selection: str | None = None,
    n: int | None = None,
    seed: int | None = None,
    kernel: str | None = None,
    method: str | None = None,
) -> Detector:
    """The model behind a row of a study's ap.csv or baselines.csv. `results` is the study's results_dir.

    What is left out is as the paper finds best (top and bottom, non-linear, s-SVM), or else the first.
    """
    given = {
        "dataset": dataset,
        "method": method,
        "selection": selection,
        "n": n,
        "seed": seed,
        "kernel": kernel,
    }
    wanted = {"concept": concept} | {key: value for key, value in given.items() if value is not None}
    folder = as_path(results)
    index = _read_index(folder)
    chosen = _choose(_candidates([folder / "work" / name for name in index["files"]]), wanted)
    record = chosen.record
    entry, kernels, features = _stored(chosen, folder / "work", folder / index["prepared"])
    models = unpack(entry) if "models" in entry else []
    if all(model.constant for model in models):
        raise InputError(f"That model gives every photo the same score ({record['flags']}). Choose another.")
    parts = []
    for (name, stored), model in zip(kernels.items(), models, strict=True):
        vectors = stored["vectors"] if "vectors" in stored else features[name]
        fitted = Kernel(stored["kind"], stored["gamma"], stored["shift"])
        parts.append(Part(fitted, [model], vectors, stored.get("neighbours", 0)).only(0))
    keys = {key: record[key] for key in given if key in record}
    logger.info("Exporting %s: %s.", concept, ", ".join(f"{key} {value}" for key, value in keys.items()))
    recipe = "paper" if "selection" in record else record["method"]
    return Detector(
        terms=index["terms"][record["dataset"]][concept],
        features={name: features.about[name]["kind"] for name in kernels},
        training={"recipe": recipe, **keys, "flags": record["flags"].split()},
        parts=parts,
        threshold=entry.get("threshold"),
        columns={name: features.about[name]["columns"] for name in kernels},
    )
