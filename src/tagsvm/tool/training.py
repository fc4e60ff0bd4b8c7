"""`tagsvm.train`: a few words in, a detector out."""

from typing import Any, Literal

from tagsvm.errors import InputError
from tagsvm.method.flags import Flag
from tagsvm.method.matching import Keywords, tag_matches
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.svm.memory import check_size
from tagsvm.method.text import stem_words
from tagsvm.method.weights import WEIGHTINGS
from tagsvm.tool.arguments import PathLike, Words, as_path, as_terms, check_choice, check_count, thread_count
from tagsvm.tool.detector import Detector
from tagsvm.tool.features import training_features
from tagsvm.tool.pool import TaggedPhotos, report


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
    threads: int | None = None,
) -> Detector:
    """Train a detector on the tags and features of a collection's train rows.

    The first of the `terms` is the concept's name. `from_pictures` ignores stored features, so that the
    detector can search any photos. `n`, `selection`, `method` and `kernel` are for the paper's recipe.
    """
    terms, threads = as_terms(terms), thread_count(threads)
    given = {"n": n, "selection": selection, "method": method, "kernel": kernel}
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    check_choice("recipe", recipe, list(RECIPES))
    check_count("The seed", seed, least=0)
    if options and recipe != "paper":
        raise InputError(f"Only the paper's recipe takes {' and '.join(options)}. Add --recipe paper.")

    # All that the tags can show to be amiss comes before the features, which may take long.
    photos = TaggedPhotos(as_path(collection))
    if recipe == "paper":
        options = _paper_options(photos, terms, seed, options)
    else:
        photos.check_matches(terms, Keywords(photos.pool_tags).matches(terms)[0])

    loaded = training_features(photos.folder, features, from_pictures, photos.pool_ids, threads)
    pool = photos.pool(loaded, seed, threads)
    matches, _ = (
        tag_matches(pool.tags.rename(stem_words), terms)
        if recipe == "paper"
        else pool.keywords.matches(terms)
    )
    photos.check_matches(terms, matches)
    trained = RECIPES[recipe](pool, {terms[0]: terms}, **options)
    parts = [part.only(0) for part in trained.parts.values()]
    if all(part.models[0].constant for part in parts):
        raise InputError(
            "The detector would give every photo the same score. Use other features or, with the paper's "
            "recipe, the non-linear kernel."
        )
    report(flags := trained.flags[0])
    training = {
        "recipe": recipe,
        "seed": int(seed),
        **trained.details,
        "photos": len(pool),
        "matches": int(matches.sum()),
    }
    training["flags"] = list(map(str, flags))
    return Detector(terms, {name: loaded[name].kind for name in trained.parts}, training, parts)


def _paper_options(
    photos: TaggedPhotos, terms: list[str], seed: int, given: dict[str, Any]
) -> dict[str, Any]:
    """The options of the paper's recipe with its lexicons, if they lead to a training set."""
    from tagsvm.method.recipe.paper import PaperRecipe
    from tagsvm.tool.lexicons import lexicons_for

    options = RECIPES["paper"].options | given
    check_count("N", options["n"])
    check_choice("selection", options["selection"], list(SELECTIONS))
    check_choice("method", options["method"], list(WEIGHTINGS))
    check_choice("kernel", options["kernel"], ["linear", "nonlinear"])
    stems = photos.pool_tags.rename(stem_words)
    photos.check_matches(terms, tag_matches(stems, terms)[0])
    wordnet, brown = lexicons_for(terms)
    options |= {"corpus": brown, "synonyms": wordnet.concept_synonyms}
    chosen = PaperRecipe(**options).examples(stems, terms, seed)
    if Flag.NO_CONTRAST in chosen.flags:
        raise InputError(f"{photos.folder}: all train photos get the same score. Try other terms or recipe.")
    if Flag.ONE_CLASS in chosen.flags:
        raise InputError("The training set holds one class only. Choose a larger N, or another selection.")
    check_size(options["kernel"], len(chosen.positions))
    return options
