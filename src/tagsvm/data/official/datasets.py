"""What is known of each official data set before any of its files is read."""

from dataclasses import dataclass
from pathlib import Path

from tagsvm.data.official.catalogue import MIRFLICKR_FEATURE_WIDTHS, NUSWIDE_FEATURE_WIDTHS

_TERMS = Path(__file__).with_name("terms")


@dataclass(frozen=True)
class OfficialDataset:
    name: str
    label: str
    pool: int  # images that a method learns from
    test: int
    features: dict[str, int]  # the width of each feature that can be downloaded
    has_pictures: bool  # whether other features can be computed, from the part "pictures"
    terms: Path

    @property
    def images(self) -> int:
        return self.pool + self.test


_NUSWIDE = OfficialDataset(
    name="nuswide",
    label="NUS-WIDE",
    pool=161_789,
    test=107_859,
    features=NUSWIDE_FEATURE_WIDTHS,
    has_pictures=True,
    terms=_TERMS / "nuswide.yaml",
)
_MIRFLICKR = OfficialDataset(
    name="mirflickr",
    label="MIR FLICKR",
    pool=975_000,
    test=25_000,
    features=MIRFLICKR_FEATURE_WIDTHS,
    has_pictures=False,
    terms=_TERMS / "mirflickr.yaml",
)
_MIRFLICKR25K = OfficialDataset(
    name="mirflickr25k",
    label="MIRFLICKR-25K",
    pool=12_500,
    test=12_500,
    features={},
    has_pictures=True,
    terms=_MIRFLICKR.terms,
)
OFFICIAL = {dataset.name: dataset for dataset in (_NUSWIDE, _MIRFLICKR, _MIRFLICKR25K)}
