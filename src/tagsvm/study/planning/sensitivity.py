"""The choices that the paper leaves open, each changed alone."""

from typing import Any

from tagsvm.study.settings import Settings


def _changes(settings: Settings) -> list[tuple[str, str, Any]]:
    relevance, gaussian, diagnostics = settings.relevance, settings.gaussian, settings.diagnostics
    changes: list[tuple[str, str, Any]] = []
    # A study that does without Brown or WordNet is not made to download them.
    if relevance.corpus.startswith("brown"):
        changes += [
            ("relevance", "corpus", corpus)
            for corpus in ("brown", "brown_paragraphs", "brown_sentences", "tags")
        ]
    changes.append(("relevance", "wordnet", False))
    for name in ("uniform", "gaussian"):
        if name in settings.selections:
            selection = getattr(settings, name)
            changes += [(name, "bins", max(2, selection.bins // 2)), (name, "bins", 2 * selection.bins)]
            changes.append((name, "refill", not selection.refill))
    if "gaussian" in settings.selections:
        changes.append(("gaussian", "over", "probability" if gaussian.over == "score" else "score"))
    if "nonlinear" in settings.svm.kernels:
        changes += [("svm", "width", settings.svm.width * factor) for factor in (0.5, 2)]
    changes += [
        ("diagnostics", "histogram_bins", max(2, round(diagnostics.histogram_bins * by))) for by in (0.5, 2)
    ]
    changes.append(("diagnostics", "lambda_span", diagnostics.lambda_span**2))
    return [
        (section, key, value)
        for section, key, value in changes
        if getattr(getattr(settings, section), key) != value
    ]


def variants(settings: Settings) -> dict[str, Settings]:
    """The changed settings, by a name such as `uniform.bins = 10`."""
    return {
        f"{section}.{key} = {str(value).lower()}": settings.model_copy(
            update={section: getattr(settings, section).model_copy(update={key: value})}
        )
        for section, key, value in _changes(settings)
    }
