"""From JPEG files to `siglip2` features, beside ONNX Runtime, OpenVINO and transformers.

All get the same threads, and take turns on the same photos; each one's best turn counts. The peers get our
decoding at a reduced size, except in one row. Only our time includes loading the model.
"""

import argparse
import multiprocessing
import os
import resource
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from tagsvm.data.collection.features import extract_features
from tagsvm.data.pictures import siglip2
from tagsvm.data.pictures.feature import DECODED_SIDE
from tagsvm.data.pictures.source import open_pictures

SIZES = {"500 pixels": (500, 375), "12 megapixels": (4000, 3000)}
OUR_PHOTOS = 96  # for each thread; more than the peers get, so that loading the model counts as in real use
PEER_PHOTOS = 8
BATCH = 4
FULL_SIDE = 3000
TURNS = 3
BASELINE = "ONNX Runtime, float32"

Embed = Callable[[np.ndarray], np.ndarray]


def write_photos(folder: Path, size: tuple[int, int], count: int) -> list[str]:
    """Real photos with a camera's grain, in files of a camera's size. Without real data, coloured patches."""
    random = np.random.default_rng(0)
    if data := os.environ.get("TAGSVM_TEST_DATA"):
        with open_pictures(Path(data, "mirflickr-3k")) as pictures:
            scenes = [pictures.decode(name, 300) for name in pictures.picture_names[:count]]
    else:
        scenes = map(Image.fromarray, random.integers(0, 256, (count, 30, 40, 3), np.uint8))
    grain = Image.fromarray(random.integers(0, 256, size[::-1], np.uint8)).convert("RGB")
    folder.mkdir()
    for number, scene in enumerate(scenes):
        Image.blend(scene.resize(size), grain, 0.06).save(folder / f"{number}.jpg", quality=92)
    return [f"{number}.jpg" for number in range(count)]


def peers(scratch: Path, threads: int) -> dict[str, Embed]:
    """Each computes a batch on its caller's thread, which gives the most photos a second."""
    # Both runtimes would otherwise report their use over the internet.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino_telemetry"] = None
    import onnxruntime
    import openvino
    import torch
    import transformers

    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore", torch.jit.TracerWarning)
    model = transformers.SiglipVisionModel.from_pretrained(siglip2.REPOSITORY).requires_grad_(False)
    example = torch.zeros(BATCH, 3, siglip2.SIDE, siglip2.SIDE)
    torch.onnx.export(model, (example,), scratch / "model.onnx", input_names=["pixels"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(scratch / "model.onnx", options)
    compiled = openvino.compile_model(
        scratch / "model.onnx", "CPU", {"NUM_STREAMS": threads, "INFERENCE_NUM_THREADS": threads}
    )
    precision = compiled.get_property("INFERENCE_PRECISION_HINT").get_type_name()
    return {
        BASELINE: lambda pixels: session.run(None, {"pixels": pixels})[1],
        f"OpenVINO, {precision}": lambda pixels: compiled.create_infer_request().infer(pixels)[1],
        "transformers, float32": lambda pixels: model(torch.from_numpy(pixels)).pooler_output.numpy(),
    }


def run_peer(
    embed: Embed, folder: Path, ids: list[str], threads: int, side: int = DECODED_SIDE
) -> np.ndarray:
    def batch(start: int) -> np.ndarray:
        decoded = (pictures.decode(name, side) for name in ids[start : start + BATCH])
        pixels = np.stack([one.resize((siglip2.SIDE,) * 2, Image.Resampling.BILINEAR) for one in decoded])
        return embed(np.ascontiguousarray(pixels.transpose(0, 3, 1, 2), np.float32) / 127.5 - 1)

    with open_pictures(folder) as pictures, ThreadPoolExecutor(threads) as pool:
        values = np.vstack(list(pool.map(batch, range(0, len(ids), BATCH))))
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def run_ours(folder: Path, ids: list[str], threads: int) -> np.ndarray:
    return extract_features(folder, ["siglip2"], ids, threads)["siglip2"].values


def compare(embedders: dict[str, Embed], folder: Path, ids: list[str], threads: int) -> pd.DataFrame:
    few = ids[: PEER_PHOTOS * threads]
    runs = {name: partial(run_peer, embed, folder, few, threads) for name, embed in embedders.items()}
    runs[f"{BASELINE}, decoding in full"] = partial(runs[BASELINE], side=FULL_SIDE)
    runs["tagsvm"] = partial(run_ours, folder, ids, threads)
    values = {}
    speeds = defaultdict(list)
    for _ in range(TURNS):
        os.environ["TAGSVM_CACHE"] = tempfile.mkdtemp(dir=folder.parent)
        for name, run in runs.items():
            start = time.perf_counter()
            values[name] = run()
            speeds[name].append(len(values[name]) / (time.perf_counter() - start))
    table = pd.DataFrame({"photos a second": {name: max(speeds[name]) for name in runs}})
    table["ratio"] = table["photos a second"] / table["photos a second"][BASELINE]
    table["cosine"] = [(values[name][: len(few)] * values[BASELINE]).sum(axis=1).mean() for name in runs]
    return table


def peak_megabytes(folder: Path, ids: list[str], threads: int) -> int:
    run_ours(folder, ids, threads)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1)
    threads = parser.parse_args().threads
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for title, size in SIZES.items():
            ids = write_photos(scratch / title, size, OUR_PHOTOS * threads)
        os.environ["TAGSVM_CACHE"] = name
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            peak = fresh.submit(peak_megabytes, scratch / title, ids[: 16 * threads], threads).result()
        print(f"Threads: {threads}. Our peak memory on the largest photos: {peak} MB")
        embedders = peers(scratch, threads)
        for title in SIZES:
            print(f"\n{title}, {(scratch / title / ids[0]).stat().st_size / 1e6:.2f} MB a file")
            print(compare(embedders, scratch / title, ids, threads).round(3).to_string(), flush=True)


if __name__ == "__main__":
    main()
