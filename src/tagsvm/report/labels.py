"""What readers see in place of the methods' names."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tagsvm.errors import InputError

Named = dict[str, dict[str, Any]]  # `Labels`, as JSON


class Label(NamedTuple):
    """`added` marks a method from a researcher's plugin."""

    text: str
    added: bool = False


class Labels(NamedTuple):
    """Each kind of method by name, in the order of the tables."""

    metrics: dict[str, Label]
    selections: dict[str, Label]
    methods: dict[str, Label]
    recipes: dict[str, Label]

    def weightings(self, names: Iterable[str]) -> dict[str, str]:
        """The labels of these methods, without the plain SVM."""
        return {name: text for name, text in labelled(self.methods, names).items() if name != "svm"}


def as_labels(labels: Named) -> Labels:
    return Labels(**{kind: {name: Label(*named[name]) for name in named} for kind, named in labels.items()})


def labelled(labels: dict[str, Label], names: Iterable[str]) -> dict[str, str]:
    """The text of each distinct name, in the labels' order."""
    wanted = set(names)
    if unknown := sorted(wanted - labels.keys()):
        raise InputError(f"The results hold '{unknown[0]}', which has no label. Name its file in `plugins`.")
    return {name: label.text for name, label in labels.items() if name in wanted}


def built_in(labels: dict[str, Label], names: Iterable[str]) -> list[str]:
    """Those of the names that no plugin added."""
    return [name for name in labelled(labels, names) if not labels[name].added]
