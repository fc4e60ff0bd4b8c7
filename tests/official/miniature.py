"""Both data sets with ten images each, small enough to check by eye. Tests edit them to plant faults."""

import io
import json
import zipfile

import numpy as np
from PIL import Image

from devtools.rehearsal.rar import write_rar
from tagsvm.data.official.features import read_features

RAR = "NUS_WID_Low_Level_Features.rar"
EDGES = "features_edgehistogram.zip"
ANNOTATIONS = "mirflickr25k_annotations_v080.zip"
WIDTHS = {"CH": 64, "CORR": 144, "EDH": 73, "WT": 128, "CM55": 225}
# Out of order, one of them twice, and one too big for 32 bits.
PHOTOS = ["9", "4294967301", "7", "9", "5", "16", "17", "18", "19", "20"]


def lines(items, end="\n"):
    return "".join(f"{item}{end}" for item in items).encode()


def nuswide_feature(name):
    """Signed values, different in every row and feature."""
    return (np.arange(10)[:, None] * 4 + np.arange(WIDTHS[name]) % 7 - WIDTHS[name] % 5 - 20) / 8


def edge_histograms():
    return np.arange(10)[:, None] + np.arange(150) / 256


def nuswide():
    """Archive name: member path: content."""
    marker = {"images": 10, "positives": 6, "unlabelled": 5, "concepts": ["sky", "lake"]}
    tags = ["Lake   water", "sky\tblue\0", "", "a\u2028b c\x85d", "東京 sky sky", *["x"] * 5]
    pictures = [f"hot_air\\{row:04}_{photo}.jpg" for row, photo in enumerate(PHOTOS)]
    archives = {
        "NUS_WID_Tags.zip": {
            "All_Tags.txt": lines([f"{p}      {t} " for p, t in zip(PHOTOS, tags, strict=True)], "\r\n"),
            "AllTags81.txt": lines(["1 1"] * 10),
        },
        "Groundtruth.zip": {
            "AllLabels/Labels_lake.txt": lines("1100000001"),
            "AllLabels/Labels_sky.txt": lines("0100110000"),
            "TrainTestLabels/Labels_lake_Train.txt": lines([1, -1130179, 0, 0, 0, 0]),
            "TrainTestLabels/Labels_lake_Test.txt": lines("1001"),
            "TrainTestLabels/Labels_sky_Train.txt": lines("000100"),
            "TrainTestLabels/Labels_sky_Test.txt": lines("1100"),
        },
        "ConceptsList.zip": {"Concepts81.txt": lines(["sky", "lake"], "\r\n")},
        "ImageList.zip": {
            "ImageList/Imagelist.txt": lines(pictures, "\r\n"),
            "ImageList/TrainImagelist.txt": lines([pictures[row] for row in (0, 2, 3, 5, 7, 8)], "\r\n"),
            "ImageList/TestImagelist.txt": lines([pictures[row] for row in (1, 4, 6, 9)], "\r\n"),
        },
        RAR: {
            "Low_Level_Features/BoW_int.dat": b"0 1 \n",
            "Low_Level_Features/Train_Normalized_CH.dat": b"0 1 \n",
            **{
                f"Low_Level_Features/Normalized_{name}.dat": lines(
                    [" ".join(map(str, row)) for row in nuswide_feature(name)], " \n"
                )
                for name in WIDTHS
            },
        },
    }
    return _marked(archives, marker)


def nuswide_2025():
    """The later release, which has no features and no image lists."""
    old = nuswide()
    folders = {"Groundtruth": old["Groundtruth.zip"], "ConceptsList": old["ConceptsList.zip"]}
    return {
        "NUS_WID_Tags.zip": old["NUS_WID_Tags.zip"],
        "NUS-WIDE.zip": {
            f"{top}/{name}": data for top, files in folders.items() for name, data in files.items()
        },
    }


def mirflickr():
    marker = {"images": 10, "test": 4, "positives": 3, "concepts": ["dog", "sea"]}
    tags = [
        b"dog\r\npuppy\r\n",
        b"",
        b"caf\xe9\nsea\0",
        "a\u2028b\n".encode(),
        *(b"t%d\n" % i for i in range(4, 10)),
    ]
    order = [7, 0, 9, 3, 1, 8, 2, 6, 5, 4]
    archives = {
        "tags.zip": {
            "tags/.DS_Store": b"\0",
            "__MACOSX/tags/0/._3.txt": b"\0",
            **{f"tags/0/{i}.txt": tags[i] for i in order},
        },
        EDGES: {
            "features_edgehistogram/feature_names.txt": b"bin\n",
            **{f"features_edgehistogram/0/{i}.txt": lines(edge_histograms()[i]) for i in order},
        },
        ANNOTATIONS: {
            "dog.txt": lines([1, 2, 3, 4]),
            "sky.txt": lines([2]),
            "dog_r1.txt": lines([1, 4], "\r\n"),
            "sea_r1.txt": lines([3], "\r\n"),
        },
    }
    return _marked(archives, marker)


def mirflickr25k():
    marker = {"images": 4, "positives": 3, "concepts": ["dog", "sea"]}
    members = {}
    for number, tags in {3: b"", 1: b"dog\r\npuppy\r\n", 4: b"hotdog\r\n", 2: b"sea\r\n"}.items():
        members[f"mirflickr/meta/tags_raw/tags{number}.txt"] = b"As Typed\r\n"
        members[f"mirflickr/meta/tags/tags{number}.txt"] = tags
        members[f"mirflickr/meta/exif/exif{number}.txt"] = b"-Make\r\n"
        members[f"mirflickr/im{number}.jpg"] = jpeg(number)
    annotations = {name: data for name, data in mirflickr()[ANNOTATIONS].items() if name.endswith(".txt")}
    return _marked({"mirflickr25k.zip": members, ANNOTATIONS: annotations}, marker)


def jpeg(number):
    """A picture whose width tells its number."""
    Image.new("RGB", (16 + number, 16), "teal").save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


def lexicons():
    return {
        "wordnet.zip": {"wordnet/data.noun": b"data", "wordnet/index.noun": b"index"},
        "brown.zip": {"brown/ca01": b"The/at"},
    }


def _marked(archives, marker):
    return {
        name: {"GENERATED.json": json.dumps(marker).encode(), **files} for name, files in archives.items()
    }


def zipped(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def pack(folder, archives):
    folder.mkdir(parents=True, exist_ok=True)
    for name, members in archives.items():
        if name.endswith(".rar"):
            write_rar(folder / name, members.items())
        else:
            (folder / name).write_bytes(zipped(members))
    return folder


def unpack(folder, archives):
    """As a file manager would: each archive into a folder of its name."""
    for name, members in archives.items():
        for member, content in members.items():
            path = folder / name.rpartition(".")[0] / member
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return folder


def features_of(data_dir, dataset, n_images=10, threads=1):
    """Each feature whole, and the mask of the images that have them."""
    blocks, present = read_features(data_dir, dataset, n_images, threads)
    parts = {}
    for name, block in blocks:
        assert block.dtype == np.float32
        parts.setdefault(name, []).append(block)
    return {name: np.concatenate(blocks) for name, blocks in parts.items()}, present


def word_lists(sets):
    return [sets.words(row) for row in range(len(sets))]


def snapshot(folder):
    """Everything that a change to the folder's files would show in."""
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns, path.stat().st_mode)
        for path in [folder, *folder.rglob("*")]
    }
