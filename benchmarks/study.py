"""From archives to the report on the full-size rehearsal: time, memory and disk, by stage."""

import shutil
import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks import rehearsal
from tagsvm.data.imageset import StoredImages, map_feature
from tagsvm.data.official import inputs
from tagsvm.study.entries import read_entries
from tagsvm.study.job import Job
from tagsvm.study.plan import flatten
from tagsvm.study.planning.datasets import describe_dataset
from tagsvm.study.settings import Settings

TAG_SCORING = (
    "prepare_images",
    "prepare_features",
    "stem_tags",
    "build_corpus",
    "expand_terms",
    "score_tags",
    "rank_tags",
)


def _bytes(paths: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in paths if path.is_file())


def product_speed() -> float:
    """One core's float32 operations a second in a large matrix product."""
    a = np.ones((3000, 3000), np.float32)
    with threadpool_limits(1):
        times = [-time.perf_counter() + (np.dot(a, a), time.perf_counter())[1] for _ in range(3)]
    return 2 * len(a) ** 3 / min(times)


def read_speed() -> float:
    """Bytes a second when the archives are merely read."""
    archives, start = list(Path("data/raw").glob("*/*")), time.perf_counter()
    for path in archives:
        with path.open("rb") as file:
            while file.read(1 << 22):
                pass
    return _bytes(archives) / (time.perf_counter() - start)


def operations(job: Job) -> float:
    """Two for each dimension of each kernel value or weight that a job needs, and for each summed term."""
    if job.rule not in ("train", "evaluate"):
        return 0
    names, linear = list(job.params.get("kernels") or job.params["names"]), "nonlinear" not in job.name
    widths = [map_feature(Path(job.inputs["features"]), name).shape[1] for name in names]
    if job.rule == "train":
        sizes = [len(entry.get("rows", ())) for _, entry in read_entries(Path(job.inputs["training_sets"]))]
        # One Gram matrix, or one normal matrix for each method: the least that any solver would compute.
        return sum(3 * n * d * d if linear else n * n * d for n in sizes for d in widths)
    with StoredImages(Path(job.inputs["images"])) as images:
        n_test = images.is_test.sum()
    fits = [entry for path in job.inputs["models"].values() for _, entry in read_entries(Path(path)) if entry]
    total = 0
    for number, width in enumerate(widths):
        supports = [model["support"] for entry in fits for model in entry[str(number)]["models"].values()]
        rows = np.concatenate(supports)
        total += len(supports) * width if linear else len(np.unique(rows)) * width + len(rows)
    return 2.0 * n_test * total


def bytes_read(job: Job) -> int:
    """The size of a job's archives or, if it has none, of its inputs."""
    archives = [
        path for (_, folder, *part), _ in job.sources for path in inputs.input_files(Path(folder), *part)
    ]
    return _bytes(archives or map(Path, flatten(job.inputs)))


def stages() -> pd.DataFrame:
    flops, bandwidth = product_speed(), read_speed()
    print(
        f"One core: {flops / 1e9:.0f} GFLOP/s in float32 ({threadpool_info()[0].get('architecture')} kernels)"
    )
    print(f"Reading the archives: {bandwidth / 1e9:.1f} GB/s\n")
    rows = []
    for job in rehearsal.study_jobs():
        kernel = job.name.partition(".")[0].rpartition("-")[2] if job.rule in ("train", "evaluate") else ""
        stage = "tables, figures, report" if job.stamp else f"{job.rule} {kernel}".strip()
        floor = operations(job) / flops or bytes_read(job) / bandwidth
        rows.append({"stage": stage, "floor": floor, **rehearsal.cost(job)})
    table = (
        pd.DataFrame(rows)
        .groupby("stage")
        .agg(
            jobs=("floor", "size"),
            core_seconds=("core_seconds", "sum"),
            memory_mb=("memory_mb", "max"),
            floor=("floor", "sum"),
        )
    )
    return table.assign(times_floor=table["core_seconds"] / table["floor"]).sort_values(
        "core_seconds", ascending=False
    )


def edit_one_concept() -> float:
    """The seconds of a rerun after one concept of NUS-WIDE loses a term."""
    concepts = describe_dataset(Settings(), "nuswide").concepts
    concepts["beach"] = concepts["beach"][:-1]
    Path("terms.yaml").write_text(
        "".join(f"{name}: [{', '.join(terms)}]\n" for name, terms in concepts.items())
    )
    return rehearsal.run_study("--config", "nuswide={terms: terms.yaml}")


def main() -> None:
    rehearsal.enter()
    for folder in ("data/prepared", "results", ".snakemake"):
        shutil.rmtree(folder, ignore_errors=True)
    whole = rehearsal.run_study()
    stored = _bytes([*Path("data/prepared").rglob("*"), *Path("results").rglob("*")])
    table = stages()
    print(table.round(1).to_string())
    tag_scoring = table.loc[list(TAG_SCORING), "core_seconds"].sum()
    print(f"\nArchives to report on {rehearsal.CORES} cores: {whole:.0f} s; {stored / 1e9:.1f} GB stored")
    print(f"Preparing and tag-scoring: {tag_scoring:.0f} core seconds")
    results = pd.read_csv("results/paper/ap.csv")
    print(f"Fits that did not converge: {results['flags'].astype(str).str.contains('not_converged').sum()}")
    print(f"Dry run: {rehearsal.run_study('--dry-run', '--forceall'):.1f} s")
    print(f"Rerun after editing one concept's terms: {edit_one_concept() / whole:.2f} of the whole")


if __name__ == "__main__":
    main()
