"""What the study needs of each data set, and the names of the archives that hold it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

LEXICONS = ("wordnet", "brown")
NUSWIDE_FEATURE_WIDTHS = {"CH": 64, "CORR": 144, "EDH": 73, "WT": 128, "CM55": 225}
MIRFLICKR_FEATURE_WIDTHS = {"edge_histogram": 150}
FEATURE_RAR = "NUS_WID_Low_Level_Features.rar"
OTHER_NAMES = {FEATURE_RAR: "Low_Level_Features.rar"}  # under which people have saved an archive


@dataclass(frozen=True)
class Content:
    """Files that are read together. Any one of `archives` holds them all."""

    dataset: str
    part: str
    name: str
    archives: tuple[str, ...]  # in the order in which downloads are tried
    required: tuple[str, ...] = ()  # regular expressions on base names; each must match a file
    also_read: tuple[str, ...] = ()
    # For tens of thousands of files, which stay packed and take seconds to list: how one's path ends.
    sample: str = ""
    folders: tuple[str, ...] = ()  # for pictures that no archive holds: the names of their folder or zip
    optional: bool = False  # used when placed by hand, never downloaded

    @property
    def pattern(self) -> re.Pattern[str]:
        """Matches the whole base name of each file that is read."""
        return re.compile("|".join(self.required + self.also_read), re.IGNORECASE)

    def lacks(self, base_names: Iterable[str]) -> list[str]:
        """The required patterns that none of the names match."""
        names = list(base_names)
        return [one for one in self.required if not any(map(re.compile(one, re.IGNORECASE).fullmatch, names))]


NUSWIDE_TAGS = Content("nuswide", "tags", "tags", ("NUS_WID_Tags.zip",), (r"All_Tags\.txt",))
NUSWIDE_LABELS = Content(
    "nuswide",
    "tags",
    "labels",
    ("NUS-WIDE.zip", "Groundtruth.zip"),
    (r"Labels_[^_]+\.txt",),
    also_read=(r"Labels_[^_]+_(?:Train|Test)\.txt",),
)
NUSWIDE_CONCEPTS = Content(
    "nuswide", "tags", "concepts", ("NUS-WIDE.zip", "ConceptsList.zip"), (r"Concepts81\.txt",)
)
NUSWIDE_IMAGE_LISTS = Content(
    "nuswide",
    "tags",
    "image-lists",
    ("ImageList.zip",),
    (r"Imagelist\.txt",),
    also_read=(r"(?:Train|Test)Imagelist\.txt",),
    optional=True,
)
NUSWIDE_FEATURES = Content(
    "nuswide",
    "features",
    "features",
    (FEATURE_RAR,),
    # Either the whole file, or both of its halves.
    tuple(
        rf"(?:{half}_)?Normalized_{name}\.dat"
        for name in NUSWIDE_FEATURE_WIDTHS
        for half in ("Train", "Test")
    ),
)
NUSWIDE_PICTURES = Content("nuswide", "pictures", "pictures", (), folders=("Flickr", "images", "pictures"))
MIRFLICKR_TAGS = Content("mirflickr", "tags", "tags", ("tags.zip",), (r"[0-9]+\.txt",), sample="/0.txt")
MIRFLICKR_LABELS = Content(
    "mirflickr", "tags", "labels", ("mirflickr25k_annotations_v080.zip",), (r".+_r1\.txt",)
)
MIRFLICKR_FEATURES = Content(
    "mirflickr", "features", "features", ("features_edgehistogram.zip",), (r"[0-9]+\.txt",), sample="/0.txt"
)
MIRFLICKR25K_TAGS = Content(
    "mirflickr25k", "tags", "tags", ("mirflickr25k.zip",), (r"tags[0-9]+\.txt",), sample="/tags1.txt"
)
MIRFLICKR25K_LABELS = replace(MIRFLICKR_LABELS, dataset="mirflickr25k")
MIRFLICKR25K_PICTURES = Content(
    "mirflickr25k", "pictures", "pictures", ("mirflickr25k.zip",), (r"im[0-9]+\.jpg",), sample="/im1.jpg"
)
MIRFLICKR_PICTURES = replace(MIRFLICKR25K_PICTURES, dataset="mirflickr", optional=True)
WORDNET = Content(
    "wordnet",
    "tags",
    "wordnet",
    ("wordnet.zip",),
    (r"data\.noun", r"index\.noun"),
    also_read=(r"(?:data|index)\.(?:verb|adj|adv|sense)", r"[a-z]+\.exc", "lexnames"),
)
BROWN = Content("brown", "tags", "brown", ("brown.zip",), (r"c[a-r][0-9]{2}",))

CONTENTS = (
    NUSWIDE_TAGS,
    NUSWIDE_LABELS,
    NUSWIDE_CONCEPTS,
    NUSWIDE_IMAGE_LISTS,
    NUSWIDE_FEATURES,
    NUSWIDE_PICTURES,
    MIRFLICKR_TAGS,
    MIRFLICKR_LABELS,
    MIRFLICKR_FEATURES,
    MIRFLICKR_PICTURES,
    MIRFLICKR25K_TAGS,
    MIRFLICKR25K_LABELS,
    MIRFLICKR25K_PICTURES,
    WORDNET,
    BROWN,
)
ARCHIVES = tuple(dict.fromkeys(archive for content in CONTENTS for archive in content.archives))


def contents_of(dataset: str, part: str) -> list[Content]:
    """What one part of a data set consists of."""
    contents = [content for content in CONTENTS if (content.dataset, content.part) == (dataset, part)]
    if not contents:
        raise KeyError(f"{dataset} has no part called {part}")
    return contents
