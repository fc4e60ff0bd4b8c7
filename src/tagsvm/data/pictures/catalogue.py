"""The features that can be computed from pictures. Standard library only, as the workflow reads this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

SIGLIP2 = "siglip2"
SIGLIP2_DIMENSIONS = 768
BACKBONE_PREFIX = "hf:"
DECODERS = ("pillow", "pillow-heif", "rawpy", "tifffile")


@dataclass(frozen=True)
class ComputedFeature:
    """What is known of a feature before any picture is opened."""

    kernel: Literal["chi2", "rbf"]  # the non-linear one
    dimensions: int | None  # None if only the model can tell
    has_text: bool = False  # whether words can be placed among the pictures
    after_decoding: tuple[str, ...] = ("pillow", "numpy")  # the libraries that turn pixels into values

    @property
    def libraries(self) -> tuple[str, ...]:
        """The distributions whose versions decide the values."""
        return tuple(dict.fromkeys([*DECODERS, *self.after_decoding]))


BUILT_IN = {
    "colour_histogram": ComputedFeature("chi2", 100),
    "correlogram": ComputedFeature("chi2", 144),
    "edge_histogram": ComputedFeature("chi2", 136),
    "wavelet_texture": ComputedFeature("rbf", 144),
    "colour_moments": ComputedFeature("rbf", 144),
}
NAMED = {
    SIGLIP2: ComputedFeature("rbf", SIGLIP2_DIMENSIONS, has_text=True, after_decoding=("pillow",)),
    **BUILT_IN,
}
_BACKBONE = ComputedFeature("rbf", None, after_decoding=("pillow", "numpy", "torch", "transformers"))


def computed_feature(name: str) -> ComputedFeature | None:
    """None for a name that only a stored feature can have."""
    return _BACKBONE if name.startswith(BACKBONE_PREFIX) else NAMED.get(name)


def model_files(name: str) -> list[Path]:
    """The settings and weights of a backbone that is named by its folder; none for other features."""
    if not name.startswith(BACKBONE_PREFIX):
        return []
    model = Path(name.removeprefix(BACKBONE_PREFIX)).expanduser()
    return sorted(path for path in model.glob("[!.]*") if path.suffix in (".json", ".safetensors"))
