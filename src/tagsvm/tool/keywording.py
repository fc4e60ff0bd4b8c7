"""`tagsvm.keywords` and `tagsvm.audit`: the keywords that a library has."""

import logging
from typing import Unpack

import numpy as np
import pandas as pd

from tagsvm.data.collection.layout import has_pictures, stored_features
from tagsvm.tool import review
from tagsvm.tool.arguments import PathLike, Words
from tagsvm.tool.learning import Learner, Options

EVEN_ODDS = 0.5

logger = logging.getLogger(__name__)


def keywords(library: PathLike, **options: Unpack[Options]) -> pd.DataFrame:
    """Each `keyword`, its number of `photos`, its held-out `auc`, whether it is `learnable`, and its `tags`.

    The commonest comes first. `attrs` holds the number of photos `without_keywords` and the `skipped` files.
    The options are `features`, `from_pictures`, `exclude`, `synonyms`, `decisions`, `seed` and `threads`.
    """
    learner = Learner(library, **options)
    photos = learner.photos
    without = int((~photos.keyworded).sum())
    logger.info("%s of %s photos have no keyword.", f"{without:,}", f"{len(photos.ids):,}")
    for name, reason in photos.library.skipped:
        logger.info("Skipped %s: %s", name, reason)

    names = list(learner.spellings)
    table = pd.DataFrame(
        {
            "photos": np.array([learner.has_keyword(name).sum() for name in names], int),
            "auc": np.nan,
            "learnable": False,
            "tags": [" | ".join(tags) for tags in learner.spellings.values()],
        },
        pd.Index(names, name="keyword", dtype=str),
    )
    if not (stored_features(photos.folder) or has_pictures(photos.folder)):
        logger.warning("%s has neither pictures nor features, so nothing can be learnt.", photos.folder)
    elif frequent := learner.frequent():
        for one in learner.learn(frequent):
            table.at[one.name, "auc"] = round(one.quality.auc, 3)
            table.at[one.name, "learnable"] = one.learnable
    table = table.sort_values(["photos", "keyword"], ascending=[False, True]).reset_index()
    table.attrs = {"without_keywords": without, "skipped": dict(photos.library.skipped)}
    return table


def audit(
    library: PathLike,
    keywords: Words | None = None,
    *,
    html: PathLike | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """The keywords that photos have, least likely first: `id`, `keyword` and `probability`.

    It checks the given `keywords`, or else all that can be learnt. `html` names a gallery to review them in.
    The other options are those of `tagsvm.keywords`.
    """
    learner = Learner(library, **options)
    review.check_gallery(html, learner)
    checked = []
    trusted = []
    for one in learner.learn(learner.choose(keywords)):
        if keywords is not None and not one.learnable:
            logger.warning("'%s' cannot be told from the pixels, so its order says little.", one.name)
        if keywords is not None or one.learnable:
            pairs = one.pairs(one.has_keyword).sort_values("probability", kind="stable")
            checked.append(pairs)
            trusted.append(review.past_the_line(pairs[pairs["probability"] >= EVEN_ODDS]))
    table = review.joined(checked).sort_values("probability", kind="stable")
    doubtful = table[table["probability"] < EVEN_ODDS]
    logger.info(
        "Of %s keywords on photos, %s are more likely wrong than right.",
        f"{len(table):,}",
        f"{len(doubtful):,}",
    )
    if html is not None:
        review.write_gallery(html, "audit", learner, doubtful, review.joined(trusted))
    return review.with_ids(table, learner)
