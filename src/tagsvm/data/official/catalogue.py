"""What the study needs of each data set, and the archives that hold it."""

import re
from dataclasses import dataclass

LEXICONS = ("wordnet", "brown")
NUSWIDE_FEATURE_WIDTHS = {"CH": 64, "CORR": 144, "EDH": 73, "WT": 128, "CM55": 225}


@dataclass(frozen=True)
class Archive:
    """One file as its makers publish it."""

    name: str
    size: int  # bytes, to plan disk space; a generous guess where it is not known
    page: str  # where a person can get it
    sources: tuple[str, ...] = ()
    pin: str = ""  # "<algorithm>:<hexadecimal digest>"


@dataclass(frozen=True)
class Content:
    """Files that are read together. Any one of `archives` holds them all."""

    dataset: str
    part: str
    name: str
    archives: tuple[Archive, ...]  # in the order in which downloads are tried
    required: tuple[str, ...]  # regular expressions on base names; each must match a file
    also_read: tuple[str, ...] = ()
    may_be_unpacked: bool = True
    optional: bool = False  # used when placed by hand, never downloaded

    @property
    def pattern(self) -> re.Pattern[str]:
        """Matches the whole base name of each file that is read."""
        return re.compile("|".join(self.required + self.also_read), re.IGNORECASE)

    def lacks(self, base_names: list[str]) -> list[str]:
        """The required patterns that none of the names match."""
        return [
            required
            for required in self.required
            if not any(re.fullmatch(required, name, re.IGNORECASE) for name in base_names)
        ]


_NUSWIDE_2025 = "https://huggingface.co/datasets/Lxyhaha/NUS-WIDE"
_NUSWIDE_MIRROR = "https://opendatalab.com/OpenDataLab/NUS-WIDE"
_NEXT_CENTER = "http://dl.nextcenter.org/public/nuswide"
# The Internet Archive serves the snapshot nearest to a year, which may be one of the dead host's errors.
_NUSWIDE_2009 = (
    f"https://web.archive.org/web/2020id_/{_NEXT_CENTER}",
    f"https://web.archive.org/web/2018id_/{_NEXT_CENTER}",
    "https://lms.comp.nus.edu.sg/wp-content/uploads/2019/research/nuswide",
    _NEXT_CENTER,
)
_MIRFLICKR = "https://press.liacs.nl/mirflickr"
_NLTK_CORPORA = "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"


def _nuswide(name: str, size: int, page: str, *folders: str) -> Archive:
    return Archive(name, size, page, tuple(f"{folder}/{name}" for folder in folders))


def _snapshot_page(name: str) -> str:
    return f"https://web.archive.org/web/*/{_NEXT_CENTER}/{name}"


def _nuswide_2009(name: str, size: int) -> Archive:
    return _nuswide(
        name, size, f"{_NUSWIDE_MIRROR} (may need a login) or {_snapshot_page(name)}", *_NUSWIDE_2009
    )


def _at(folder: str, name: str, size: int, pin: str = "") -> Archive:
    return Archive(name, size, f"{folder}/{name}", (f"{folder}/{name}",), pin)


_NUSWIDE_2025_FILES = f"{_NUSWIDE_2025}/resolve/main"
_NUSWIDE_ZIP = _nuswide("NUS-WIDE.zip", 100_000_000, _NUSWIDE_2025, _NUSWIDE_2025_FILES)

NUSWIDE_TAGS = Content(
    "nuswide",
    "tags",
    "tags",
    (_nuswide("NUS_WID_Tags.zip", 100_000_000, _NUSWIDE_2025, _NUSWIDE_2025_FILES, *_NUSWIDE_2009),),
    (r"All_Tags\.txt",),
)
NUSWIDE_LABELS = Content(
    "nuswide",
    "tags",
    "labels",
    (_NUSWIDE_ZIP, _nuswide_2009("Groundtruth.zip", 1_129_480)),
    (r"Labels_[^_]+\.txt",),
    also_read=(r"Labels_[^_]+_(?:Train|Test)\.txt",),
)
NUSWIDE_CONCEPTS = Content(
    "nuswide",
    "tags",
    "concepts",
    (_NUSWIDE_ZIP, _nuswide_2009("ConceptsList.zip", 448)),
    (r"Concepts81\.txt",),
)
NUSWIDE_IMAGE_LISTS = Content(
    "nuswide",
    "tags",
    "image-lists",
    (_nuswide_2009("ImageList.zip", 5_000_000),),
    (r"Imagelist\.txt",),
    also_read=(r"(?:Train|Test)Imagelist\.txt",),
    optional=True,
)
NUSWIDE_FEATURES = Content(
    "nuswide",
    "features",
    "features",
    (_nuswide_2009("NUS_WID_Low_Level_Features.rar", 1_200_000_000),),
    tuple(rf"Normalized_{name}\.dat" for name in NUSWIDE_FEATURE_WIDTHS),
)
MIRFLICKR_TAGS = Content(
    "mirflickr",
    "tags",
    "tags",
    (_at(f"{_MIRFLICKR}/mirflickr1m.v3b", "tags.zip", 229_000_000),),
    (r"[0-9]+\.txt",),
    may_be_unpacked=False,
)
MIRFLICKR_LABELS = Content(
    "mirflickr",
    "tags",
    "labels",
    (
        _at(
            f"{_MIRFLICKR}/mirflickr25k.v3b",
            "mirflickr25k_annotations_v080.zip",
            207_220,
            "md5:aa0138c79892b1b670184d142380948f",
        ),
    ),
    (r".+_r1\.txt",),
)
MIRFLICKR_FEATURES = Content(
    "mirflickr",
    "features",
    "features",
    (
        _at(
            f"{_MIRFLICKR}/mirflickr1m.v3b",
            "features_edgehistogram.zip",
            624_048_777,
            "sha256:d75ed852d8fc28f675860ee9d15793c15b8a9e7bbc50a40a7344d64c8cded90c",
        ),
    ),
    (r"[0-9]+\.txt",),
    may_be_unpacked=False,
)
MIRFLICKR_PICTURES = Content(
    "mirflickr",
    "pictures",
    "pictures",
    (
        _at(
            f"{_MIRFLICKR}/mirflickr25k.v3b",
            "mirflickr25k.zip",
            3_069_184_257,
            "md5:a23d0a8564ee84cda5622a6c2f947785",
        ),
    ),
    (r"im[0-9]+\.jpg",),
    may_be_unpacked=False,
    optional=True,
)
WORDNET = Content(
    "wordnet",
    "tags",
    "wordnet",
    (_at(_NLTK_CORPORA, "wordnet.zip", 10_775_600, "md5:b3f38606f626e54c6f060548546f71f0"),),
    (r"data\.noun", r"index\.noun"),
    also_read=(r"(?:data|index)\.(?:verb|adj|adv|sense)", r"[a-z]+\.exc", "lexnames"),
)
BROWN = Content(
    "brown",
    "tags",
    "brown",
    (
        _at(
            _NLTK_CORPORA,
            "brown.zip",
            3_314_357,
            "sha256:9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6",
        ),
    ),
    (r"c[a-r][0-9]{2}",),
)

CONTENTS = (
    NUSWIDE_TAGS,
    NUSWIDE_LABELS,
    NUSWIDE_CONCEPTS,
    NUSWIDE_IMAGE_LISTS,
    NUSWIDE_FEATURES,
    MIRFLICKR_TAGS,
    MIRFLICKR_LABELS,
    MIRFLICKR_FEATURES,
    MIRFLICKR_PICTURES,
    WORDNET,
    BROWN,
)
ARCHIVES = {archive.name: archive for content in CONTENTS for archive in content.archives}
DEFAULT_SOURCES = {
    archive.name: list(archive.sources)
    for content in CONTENTS
    if not content.optional
    for archive in content.archives
}


def contents_of(dataset: str, part: str) -> list[Content]:
    """What one part of a data set consists of."""
    contents = [content for content in CONTENTS if (content.dataset, content.part) == (dataset, part)]
    if not contents:
        raise KeyError(f"{dataset} has no part called {part}")
    return contents
