"""`tagsvm.train`: a few words in, a detector out."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Literal, get_args

import numpy as np

from tagsvm.data.collection.layout import DEFAULT_FEATURES
from tagsvm.errors import InputError
from tagsvm.method.flags import Flag
from tagsvm.method.matching import tag_matches
from tagsvm.method.recipe.fusion import Part
from tagsvm.method.recipe.refined import train_refined
from tagsvm.tool.arguments import PathLike, Words, as_path, as_terms, check_choice, check_count, thread_count
from tagsvm.tool.detector import Detector
from tagsvm.tool.features import training_features
from tagsvm.tool.pool import TaggedPhotos, report
from tagsvm.tool.ranking import Recipe, calibrate_pool


def train(
    collection: PathLike,
    terms: Words,
    *,
    features: Words | None = None,
    from_pictures: bool = False,
    recipe: Recipe = "refined",
    seed: int = 0,
    n: int | None = None,
    selection: Literal["top_bottom", "uniform", "gaussian"] | None = None,
    method: Literal["svm", "s_svm", "p_svm"] | None = None,
    kernel: Literal["linear", "nonlinear"] | None = None,
    threads: int | None = None,
) -> Detector:
    """Train a detector on the tags and features of a collection's train rows.

    The first of the `terms` is the concept's name. `from_pictures` ignores stored features, so that the
    detector can search any photos. `n`, `selection`, `method` and `kernel` are for the paper's recipe.
    """
    terms, threads = as_terms(terms), thread_count(threads)
    given = {"n": n, "selection": selection, "method": method, "kernel": kernel}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    check_choice("recipe", recipe, get_args(Recipe))
    check_count("The seed", seed, least=0)
    if options and recipe != "paper":
        raise InputError(f"Only the paper's recipe takes {' and '.join(options)}. Add --recipe paper.")

    # All that the tags can show to be amiss comes before the features, which may take long.
    photos = TaggedPhotos(as_path(collection))
    photos.check_matches(terms)
    if recipe == "paper":
        from tagsvm.tool.paper import Cell, relevance

        cell = Cell(**options)
        calibrated = calibrate_pool(photos, relevance(photos.pool, terms), terms, seed)
        chosen = cell.choose(calibrated, seed)

    ids = [photos.ids[row] for row in photos.pool_rows.tolist()]
    loaded = training_features(photos.folder, features, from_pictures, ids, threads)
    values, kinds = (
        [one.values for one in loaded.values()],
        [DEFAULT_FEATURES.get(name, "rbf") for name in loaded],
    )
    present = np.all([one.present for one in loaded.values()], axis=0)
    readable = photos.pool if present.all() else photos.pool.take(present)
    matches = photos.check_matches(terms, readable)

    if recipe == "paper":
        parts, options = cell.fit(chosen, values, present, kinds, threads), asdict(cell) | {"n": int(cell.n)}
        flags = [*tag_matches(photos.pool, terms)[1], *calibrated.flags, *chosen.flags]
    else:
        refined = train_refined(readable, [terms], values, np.flatnonzero(present), kinds, seed, threads)
        parts, flags = refined.parts, list(refined.flags[0])
        options = {"feature_weights": dict(zip(loaded, refined.weights.tolist(), strict=True))}
    report(flags := flags + _model_flags(parts))
    training = {"recipe": recipe, "seed": int(seed), **options, "photos": len(readable), "matches": matches}
    training["flags"] = list(map(str, flags))
    return Detector(terms, {name: one.kind for name, one in loaded.items()}, training, parts)


def _model_flags(parts: Sequence[Part]) -> list[Flag]:
    models = [part.models[0] for part in parts]
    if all(model.constant for model in models):
        raise InputError(
            "The detector would give every photo the same score. Use other features or, with the paper's "
            "recipe, the non-linear kernel."
        )
    flags = [Flag.CONSTANT_MODEL] if any(model.constant for model in models) else []
    return flags if all(model.converged for model in models) else [*flags, Flag.NOT_CONVERGED]
