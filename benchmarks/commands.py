"""Time and peak memory of every command and public function, on a small and a large generated collection.

Each runs as a process of its own, so start-up is included. `--million` times a pool of a million instead.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

SIZES = (600, 85_000)  # the usual collection has 8,500 photos
HARVESTED = (20, 2000)  # for one word; the default is 200
TERMS = "sun,sunshine"

COMMANDS = {
    "`--help`": "--help",
    "`rank`": f"rank demo --terms {TERMS}",
    "`rank --recipe paper`": f"rank demo --terms {TERMS} --recipe paper",
    "`train`, stored features": f"train demo --terms {TERMS} -o stored.h5",
    "`train --recipe paper`": f"train demo --terms {TERMS} -o paper.h5 --recipe paper",
    "`train --features built-in`, first time": f"train demo --terms {TERMS} -o sun.h5 --features built-in",
    "`train --features built-in`, cached": f"train demo --terms {TERMS} -o sun.h5 --features built-in",
    "`search`, stored features": "search stored.h5 demo",
    "`search`, the paper's detector": "search paper.h5 demo",
    "`search`, a third of the pictures new": "search sun.h5 demo",
    "`search --html`, cached": "search sun.h5 demo --html sun.html",
    "`keywords`, stored features": "keywords demo",
    "`tag`, stored features": "tag demo",
    "`audit`, stored features": "audit demo",
}

# In one process, each twice: what a program pays once the imports and compiled code are loaded.
FUNCTIONS = f"""
import json, time, numpy as np, tagsvm
arrays = {{name: np.load(f"demo/features/{{name}}.npz")["values"] for name in ("colour", "shape")}}
detector, seconds = tagsvm.Detector.load("stored.h5"), {{}}
for name, call in {{
    "rank": lambda: tagsvm.rank("demo", "{TERMS}"),
    "train": lambda: tagsvm.train("demo", "{TERMS}"),
    "search": lambda: tagsvm.search(detector, "demo"),
    "Detector.scores": lambda: detector.scores(arrays),
    "Detector.save": lambda: detector.save("copy.h5"),
    "Detector.load": lambda: tagsvm.Detector.load("copy.h5"),
}}.items():
    for _ in range(2):
        start = time.perf_counter()
        call()
        seconds[name] = time.perf_counter() - start
print(json.dumps(seconds))
"""


def run_command(folder: Path, arguments: str) -> tuple[float, float, float]:
    """Run a command in the folder: its wall time and CPU time in seconds, and its peak memory in MB."""
    environment = os.environ | {"TAGSVM_CACHE": str(folder / "cache")}
    command, start = [sys.executable, "-m", "tagsvm", *arguments.split()], time.perf_counter()
    with tempfile.TemporaryFile("w+") as notes:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=notes
        )
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            notes.seek(0)
            raise SystemExit(f"tagsvm {arguments} failed:\n{notes.read()}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def measure(folder: Path, arguments: str) -> str:
    wall, cpu, megabytes = run_command(folder, arguments)
    return f"{wall:.2f} s ({cpu:.1f} CPU), {megabytes:,.0f} MB"


def apart(work, *arguments):
    """Work in another process: a child's peak memory starts from its parent's, so this one stays small."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def write_collection(folder: Path, images: int) -> None:
    from tagsvm.data.generate.demo import write_demo

    write_demo(folder, images=images)


def write_million(folder: Path) -> None:
    """Eight tags a photo out of 200,000, and one feature as long as DINOv2's. 2% of the photos show a sun."""
    import numpy as np

    size, rng = 1_001_000, np.random.default_rng(0)
    sun, ids = rng.random(size) < 0.02, np.arange(size).astype("U7")
    values = rng.standard_normal((size, 384), np.float32)
    values[sun, :16] += 1
    tagged, words = rng.random(size) < np.where(sun, 0.5, 0.002), rng.zipf(1.2, (size, 8)) % 200_000
    (folder / "features").mkdir(parents=True)
    np.savez(folder / "features/backbone.npz", id=ids, values=values)
    with (folder / "images.csv").open("w") as table:
        table.write("id,split,tags\n")
        for row in range(size):
            split = "test" if row < 1000 else "train"  # so the features must be joined, which copies them
            tags = [f"w{word}" for word in words[row].tolist()] + ["sun"] * int(tagged[row])
            table.write(f"{row},{split},{' '.join(tags)}\n")


def time_harvest(folder: Path, photos: int) -> str:
    from tests.flickr.conftest import KEY, serving

    os.environ.update(FLICKR_API_KEY=KEY, no_proxy="127.0.0.1")
    with serving() as server:
        server.add(photos)
        return measure(
            folder, f"harvest dogs --terms dog --no-widen --per-word {photos} --endpoint {server.endpoint}"
        )


def has_lexicons() -> bool:
    from tagsvm.data.official.inputs import is_present

    return all(is_present(Path("data"), name, "tags") for name in ("wordnet", "brown"))


def time_collection(folder: Path, images: int, harvested: int, with_paper: bool) -> dict[str, str]:
    apart(write_collection, folder / "demo", images)
    commands = {name: line for name, line in COMMANDS.items() if with_paper or "paper" not in line}
    if images == SIZES[0]:  # Numba compiles once after installation
        for line in commands.values():
            if "sun.h5" not in line:
                measure(folder, line)
    results = {name: measure(folder, line) for name, line in commands.items()}
    results[f"`harvest` on loopback, {HARVESTED[0]} and {HARVESTED[1]:,} photos"] = apart(
        time_harvest, folder, harvested
    )
    calls = subprocess.run([sys.executable, "-c", FUNCTIONS], cwd=folder, capture_output=True, check=True)
    return results | {
        f"`tagsvm.{name}()`": f"{seconds:.3f} s" for name, seconds in json.loads(calls.stdout).items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", action="store_true", help="only the pool of a million (1.6 GB of disk)")
    with tempfile.TemporaryDirectory() as scratch:
        if parser.parse_args().million:
            apart(write_million, Path(scratch, "demo"))
            for name in ("`rank`", "`train`, stored features", "`search`, stored features"):
                print(f"{name}, a million photos: {measure(Path(scratch), COMMANDS[name])}", flush=True)
            return
        if not (with_paper := apart(has_lexicons)):
            print("The paper's recipe is left out: NLTK_DATA lacks WordNet or Brown.")
        small, large = (
            time_collection(Path(scratch, str(size)), size, harvested, with_paper)
            for size, harvested in zip(SIZES, HARVESTED, strict=True)
        )
    print(f"| | {SIZES[0]:,} photos | {SIZES[1]:,} photos |\n|---|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")


if __name__ == "__main__":
    main()
