"""The fallbacks that a result can carry. Each is written beside the result that it touches."""

from enum import StrEnum


class Flag(StrEnum):
    """A fallback. `MEANINGS` explains each."""

    ANY_TERM = "any_term"
    FEW_MATCHES = "few_matches"
    FEW_TAGS = "few_tags"
    TEXT_ONLY = "text_only"
    NO_TERM_IN_CORPUS = "no_term_in_corpus"
    NAME_NOT_IN_CORPUS = "name_not_in_corpus"
    NO_CONTRAST = "no_contrast"
    ALL_NON_MATCHING = "all_non_matching"
    NO_FIT = "no_fit"
    THRESHOLD_BY_COUNT = "threshold_by_count"
    SMALL_POOL = "small_pool"
    ONE_CLASS = "one_class"
    CONSTANT_MODEL = "constant_model"
    NOT_CONVERGED = "not_converged"
    NO_POSITIVE = "no_positive"
    UNREADABLE = "unreadable"
    WILD_ROWS = "wild_rows"
    PARTLY_LABELLED = "partly_labelled"


UNTRAINABLE = frozenset({Flag.FEW_MATCHES, Flag.NO_TERM_IN_CORPUS, Flag.NO_CONTRAST, Flag.ONE_CLASS})

MEANINGS = {
    Flag.ANY_TERM: "The name is too rare a tag, so images with any of the terms count as matches.",
    Flag.FEW_MATCHES: "Not trained: too few images have any of the terms as a tag.",
    Flag.TEXT_ONLY: "The tags teach nothing, so the detector rests on the name's text embedding alone.",
    Flag.FEW_TAGS: "Few images have a term as a tag, so the name's text embedding helps out if it can.",
    Flag.NO_TERM_IN_CORPUS: "Not trained: the corpus holds none of the terms.",
    Flag.NAME_NOT_IN_CORPUS: "The corpus lacks the name, which therefore matches only itself.",
    Flag.NO_CONTRAST: "Not trained: every image matches, or all have the same score.",
    Flag.ALL_NON_MATCHING: "Too few positive scores in the sample: the Gamma fits all non-matching images.",
    Flag.NO_FIT: "A distribution could not be fitted, so p is 1 for matches and 0 otherwise.",
    Flag.THRESHOLD_BY_COUNT: "p never passes 0.5, so the threshold keeps as many images as match.",
    Flag.SMALL_POOL: "2N exceeds the pool, so N is half the pool.",
    Flag.ONE_CLASS: "Not trained: the training set holds one class only.",
    Flag.CONSTANT_MODEL: "The optimum for at least one feature is a constant model.",
    Flag.NOT_CONVERGED: "A solver stopped before it converged.",
    Flag.NO_POSITIVE: "No evaluated image truly shows the concept: no AP, and left out of the MAP.",
    Flag.UNREADABLE: "Training or test images whose picture or feature cannot be read are left out.",
    Flag.WILD_ROWS: "A few images have features far from all others, and do not set the kernel's scale.",
    Flag.PARTLY_LABELLED: "Many test images have an empty labels cell, which counts as none of the concepts.",
}
