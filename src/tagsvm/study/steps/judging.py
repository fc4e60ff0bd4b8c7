"""A detector's ranking of the test images, against the true labels."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.method.evaluation import average_precision
from tagsvm.method.flags import Flag
from tagsvm.study.steps.entries import Entry
from tagsvm.study.steps.feature_files import PreparedFeatures


class TestSet:
    """`rows` are the test images that can be scored and, if any has labels, that have labels."""

    def __init__(self, images: StoredImages, features: PreparedFeatures) -> None:
        labelled = images.is_test & images.is_labelled
        wanted = labelled if labelled.any() else images.is_test
        self.rows = np.flatnonzero(wanted & features.usable)
        self.truth = cache(lambda concept: images.truth(concept)[self.rows])
        self._origin = images.origin
        raised = {
            Flag.UNREADABLE: not features.readable[wanted].all(),
            Flag.WILD_ROWS: len(features.wild),
            Flag.PARTLY_LABELLED: "test" in images.partly_labelled,
        }
        self._flags = [flag for flag in raised if raised[flag]]

    def judge(self, concept: str, scores: np.ndarray, flags: Iterable[str]) -> Entry:
        """The columns that every detector's record has."""
        truth = self.truth(concept)
        flags = [*flags, *([] if truth.any() else [Flag.NO_POSITIVE]), *self._flags]
        return {
            "concept": concept,
            "ap": average_precision(truth, scores),
            "prior": np.count_nonzero(truth) / len(truth) if len(truth) else np.nan,
            "flags": " ".join(dict.fromkeys(flags)),
            "origin": self._origin,
        }
