"""`tagsvm.train`: a few words in, a detector out."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from tagsvm.data.collection.layout import stored_features
from tagsvm.data.pictures.catalogue import SIGLIP2
from tagsvm.data.pictures.text import text_embedder
from tagsvm.errors import InputError
from tagsvm.method.flags import Flag
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import Quality
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.svm.memory import check_size
from tagsvm.method.weights import WEIGHTINGS
from tagsvm.tool.arguments import PathLike, Words, as_list, as_path, check_choice, check_count, thread_count
from tagsvm.tool.detector import Detector
from tagsvm.tool.features import training_features
from tagsvm.tool.pool import TaggedPhotos, report, report_matches

logger = logging.getLogger(__name__)


def train(
    collection: PathLike,
    terms: Words,
    *,
    features: Words | None = None,
    from_pictures: bool = False,
    recipe: str = "refined",
    seed: int = 0,
    n: int | None = None,
    selection: Literal["top_bottom", "uniform", "gaussian"] | None = None,
    method: Literal["svm", "s_svm", "p_svm"] | None = None,
    kernel: Literal["linear", "nonlinear"] | None = None,
    exclude: Words = (),
    synonyms: Iterable[Words] = (),
    decisions: PathLike | None = None,
    threads: int | None = None,
) -> Detector:
    """Train a detector on the tags and features of a collection's train rows.

    The first of the `terms` is the concept's name. `from_pictures` ignores stored features, so that the
    detector can search any photos. `n`, `selection`, `method` and `kernel` are for the paper's recipe.
    Each of the `synonyms` is a group of words that are one. `decisions` is a file that a gallery saved.
    """
    threads = thread_count(threads)
    given = {"n": n, "selection": selection, "method": method, "kernel": kernel}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    check_choice("recipe", recipe, list(RECIPES))
    check_count("The seed", seed, least=0)
    if recipe == "ceiling":
        raise InputError("A detector never learns from the labels. Run the ceiling as a study's baseline.")
    if options and recipe != "paper":
        raise InputError(f"Only the paper's recipe takes {' and '.join(options)}. Add --recipe paper.")
    if decisions and recipe == "paper":
        raise InputError("The paper's recipe takes the tags as they are. Leave out --decisions.")

    # All that the tags can show to be amiss comes before the features, which may take long.
    photos = TaggedPhotos(as_path(collection), exclude, synonyms, decisions, reviewed=recipe != "paper")
    terms = photos.words(terms)
    matches, flags = photos.matches(terms, recipe)
    reads_words = recipe in ("refined", "zero_shot") and _has_text(photos.folder, features, from_pictures)
    if not reads_words:
        photos.check_matches(terms, matches)
    if recipe == "paper":
        options = _paper_options(photos, terms, seed, options)
    else:
        report_matches(photos.keywords, terms, flags)
        if Flag.FEW_MATCHES in flags and photos.keywords.written.vocabulary:
            logger.info("Few train photos match (%s). %s", matches.sum(), photos.advice(terms))

    loaded = training_features(photos.folder, features, from_pictures, photos.pool_ids, threads)
    pool = photos.pool(loaded, seed, threads)
    matches = matches[pool.rows]
    if not reads_words:
        photos.check_matches(terms, matches)
    trained = RECIPES[recipe](pool, {terms[0]: terms}, **options)
    parts = [part.only(0) for part in trained.parts.values()]
    photos.check_flags(terms, flags := trained.flags[0])
    if all(part.models[0].constant for part in parts):
        raise InputError(
            "The detector would give every photo the same score. Use other features or, with the paper's "
            "recipe, the non-linear kernel."
        )
    report(flags)
    training = {"recipe": recipe, "seed": int(seed), **trained.details}
    training |= {"photos": len(pool), "matches": int(matches.sum()), "flags": list(map(str, flags))}
    threshold = None
    if trained.quality:
        (quality,) = trained.quality
        _report_quality(quality)
        threshold = quality.threshold
        training["held_out_auc"] = None if math.isnan(quality.auc) else quality.auc
        training["text_weight"] = quality.text_weight
    kinds = {name: loaded[name].kind for name in trained.parts}
    columns = {name: loaded[name].columns for name in trained.parts}
    return Detector(terms, kinds, training, parts, threshold, columns)


def _has_text(folder: Path, features: Words | None, from_pictures: bool) -> bool:
    """Whether one of the features that `training_features` will give has a text side."""
    stored = [] if from_pictures else list(stored_features(folder))
    names = (stored or [SIGLIP2]) if features is None else as_list(features, "features", SIGLIP2)
    return any(text_embedder(name) for name in names if name not in stored)


def _report_quality(quality: Quality) -> None:
    counted = f"{quality.matches:,} tagged photos in {quality.groups:,} separate shots or bursts"
    if math.isnan(quality.auc):
        if quality.matches:
            logger.warning("The detector cannot be checked on held-out photos: there are only %s.", counted)
        return
    logger.info("Held-out AUC: %.2f, where 0.5 is chance and 1 is perfect, from %s.", quality.auc, counted)
    if quality.near_chance:
        logger.warning(
            "That is too near chance: the detector may not recognise photos that it has not seen. "
            "Check the tags, tag more photos, or choose a concept that a picture shows."
        )


def _paper_options(
    photos: TaggedPhotos, terms: list[str], seed: int, given: dict[str, Any]
) -> dict[str, Any]:
    """The options of the paper's recipe with its lexicons, if they lead to a training set."""
    from tagsvm.method.recipe.paper import PaperRecipe
    from tagsvm.tool.lexicons import read_lexicons

    options = RECIPES["paper"].options | given
    check_count("N", options["n"])
    check_choice("selection", options["selection"], list(SELECTIONS))
    check_choice("method", options["method"], list(WEIGHTINGS))
    check_choice("kernel", options["kernel"], ["linear", "nonlinear"])
    wordnet, brown = read_lexicons()
    options |= {"corpus": brown, "synonyms": wordnet.concept_synonyms}
    chosen = PaperRecipe(**options).examples(photos.stems, terms, seed)
    photos.check_flags(terms, chosen.flags)
    check_size(options["kernel"], len(chosen.positions))
    return options
