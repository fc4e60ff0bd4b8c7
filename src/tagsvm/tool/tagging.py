"""`tagsvm.tag`: the keywords that photos lack."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from typing import Unpack

import pandas as pd

from tagsvm.data.decisions import keep_decisions
from tagsvm.data.pictures import sidecars
from tagsvm.errors import InputError
from tagsvm.method.tagging import CUT_OFF
from tagsvm.report.names import counted
from tagsvm.tool import review
from tagsvm.tool.arguments import PathLike, Words, as_patterns, check_count
from tagsvm.tool.learning import Learner, LearntKeyword, Options

PAIRS_AT_A_TIME = 2 * 10**6  # for `top`: all photos times all keywords would not fit in memory

logger = logging.getLogger(__name__)


def tag(
    library: PathLike,
    keywords: Words | None = None,
    *,
    min_probability: float | None = None,
    top: int | None = None,
    html: PathLike | None = None,
    write: bool = False,
    undo: bool = False,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """The keywords that photos lack, most likely first: `id`, `keyword` and `probability`.

    It suggests the given `keywords`, or else all that can be learnt, from a `min_probability` of 0.3. `top`
    gives each photo's best instead. `html` names a gallery to review them in. `write` adds them to XMP
    sidecars. `undo` removes what was written, and suggests nothing. The other options are those of
    `tagsvm.keywords`.
    """
    check_count("top", top)
    if min_probability is not None and not 0 <= min_probability <= 1:
        raise InputError(f"The least probability is {min_probability}. Give one from 0 to 1, such as 0.8.")
    if undo and (write or html or top or min_probability is not None):
        raise InputError(
            "--undo removes all that was written, or some --keywords. Leave out the other options."
        )
    learner = Learner(library, **options)
    exclude = as_patterns(options.get("exclude", ()))
    if undo:
        _undo(learner, keywords, exclude)
        return review.with_ids(review.joined([]), learner)
    review.check_gallery(html, learner)
    if write:
        sidecars.check_writable(learner.photos.folder)

    names = learner.choose(keywords)
    accepted = learner.accepted(list(learner.decided_rows) if keywords is None else learner.named(keywords))
    cut_off = min_probability if min_probability is not None else 0 if top else CUT_OFF
    table, near_misses = _suggest(
        learner.learn(names), accepted, cut_off, top, are_named=keywords is not None
    )
    logger.info("%s for %s.", counted(len(table), "suggestion"), counted(table["row"].nunique(), "photo"))
    if html is not None:
        review.write_gallery(html, "tag", learner, table, near_misses)
    table = review.with_ids(table, learner)
    if write:
        _write(learner, table, exclude)
    return table


def _suggest(
    learnt: Iterable[LearntKeyword], accepted: pd.DataFrame, cut_off: float, top: int | None, are_named: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The suggestions, and the pairs that a gallery shows below them.

    What the user has `accepted` is among them, whether or not its keyword can be learnt.
    """
    found = [accepted]
    near_misses = []
    unlearnable = []
    for one in learnt:
        if not one.learnable:
            unlearnable.append(one.name)
            continue
        eligible = ~one.has_keyword & (one.probability < 1)
        passes = (one.probability >= cut_off) & (one.probability > 0)
        found.append(one.pairs(eligible & passes))
        near_misses.append(review.past_the_line(_best_first(one.pairs(eligible & ~passes))))
        if top and sum(map(len, found[1:])) > PAIRS_AT_A_TIME:
            found = [_each_photos_best(review.joined(found), top)]
    if unlearnable and are_named:
        logger.warning("Not suggested, as the pixels do not tell them: %s.", ", ".join(unlearnable))
    elif unlearnable:
        logger.info(
            "%s cannot be told from the pixels. See tagsvm keywords.", counted(len(unlearnable), "keyword")
        )
    table = review.joined(found)
    return _each_photos_best(table, top) if top else _best_first(table), review.joined(near_misses)


def _best_first(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.sort_values("probability", ascending=False, kind="stable")


def _each_photos_best(pairs: pd.DataFrame, top: int) -> pd.DataFrame:
    return _best_first(pairs).groupby("row").head(top)


def _write(learner: Learner, suggestions: pd.DataFrame, exclude: list[str]) -> None:
    photos = learner.photos
    # What was written after an earlier run, and rejected since, must go again.
    withdrawn: defaultdict[str, list[str]] = defaultdict(list)
    for name, rows in learner.decided_rows.items():
        spellings = learner.written_as(name)
        for row in (row for row, accepted in rows.items() if not accepted):
            withdrawn[photos.ids[row]] += spellings
    keep_decisions(photos.folder, photos.decisions_file)
    by_photo = suggestions.groupby("id")["keyword"].agg(list).to_dict()
    changes = sidecars.write_keywords(photos.folder, by_photo, photos.library.hierarchy, withdrawn, exclude)
    if changes.withdrawn:
        logger.info("Removed %s that you have rejected.", counted(changes.withdrawn, "keyword"))
    _report(changes, "Added")


def _undo(learner: Learner, keywords: Words | None, exclude: list[str]) -> None:
    spellings = None
    if keywords is not None:
        spellings = [word for name in learner.named(keywords) for word in learner.written_as(name)]
    _report(sidecars.undo_keywords(learner.photos.folder, exclude, spellings), "Removed")


def _report(changes: sidecars.Changes, verb: str) -> None:
    sidecar_count = counted(len(changes.sidecars), "sidecar")
    logger.info("%s %s, and changed %s.", verb, counted(changes.keywords, "keyword"), sidecar_count)
    if changes.skipped:
        raise InputError("The sidecars named above were left as they are. Mend them, and run this again.")
