"""A library's tags as the user's review has corrected them."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from tagsvm.data.decisions import Decisions
from tagsvm.method.wordsets import WordSets


def with_decisions(
    ids: Sequence[str], tags: WordSets, decisions: Decisions, keys: Callable[[Sequence[str]], list[str]]
) -> tuple[WordSets, WordSets]:
    """The tags with the accepted keywords and without the rejected ones, and the rejected ones.

    Words with equal `keys` are one keyword, and the latest decision on it holds.
    """
    by_photo: defaultdict[str, list[tuple[str, bool]]] = defaultdict(list)
    for (image_id, keyword), accepted in decisions.items():
        by_photo[image_id].append((keyword, accepted))

    def corrected(row: int) -> tuple[list[str], list[str]]:
        kept = tags.words(row)
        rejected: list[str] = []
        for keyword, accepted in by_photo.get(ids[row], ()):
            (key,) = keys([keyword])
            kept = [word for word in kept if keys([word]) != [key]]
            rejected = [word for word in rejected if keys([word]) != [key]]
            (kept if accepted else rejected).append(keyword)
        return kept, rejected

    if not decisions:
        return tags, WordSets.from_lists(() for _ in ids)
    kept, rejected = zip(*map(corrected, range(len(ids))), strict=True)
    return WordSets.from_lists(kept), WordSets.from_lists(rejected)
