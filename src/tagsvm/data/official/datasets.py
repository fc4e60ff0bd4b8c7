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


OFFICIAL = {
    dataset.name: dataset
    for dataset in (
        OfficialDataset(
            "nuswide", "NUS-WIDE", 161_789, 107_859, NUSWIDE_FEATURE_WIDTHS, True, _TERMS / "nuswide.yaml"
        ),
        OfficialDataset(
            "mirflickr", "MIR FLICKR", 975_000, 25_000, MIRFLICKR_FEATURE_WIDTHS, False, _TERMS / "mirflickr.yaml"
        ),
        OfficialDataset("mirflickr25k", "MIRFLICKR-25K", 12_500, 12_500, {}, True, _TERMS / "mirflickr.yaml"),
    )
}
