"""The commands' arguments. Standard library only. An option that is left out keeps the Python default."""

import argparse
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from tagsvm.data.flickr.options import KEY_VARIABLE, LICENCE_NAMES, PER_WORD

KERNELS = ["linear", "nonlinear"]


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("tagsvm", version("tagsvm"))
        parser.exit()


class _OneConcept(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if (first := getattr(namespace, self.dest, values)) != values:
            parser.error(
                f"'{first}' and '{values}' are two concepts, and this command takes one. "
                "Run it once for each. To learn many keywords at once, use tagsvm tag."
            )
        setattr(namespace, self.dest, values)


class _Joined(argparse.Action):
    """Given twice, it means both lists."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        earlier = getattr(namespace, self.dest, None)
        setattr(namespace, self.dest, f"{earlier},{values}" if earlier else values)


class _MethodNames:
    """The names in a table of methods, which is imported only if the option is used or explained."""

    def __init__(self, module: str, table: str) -> None:
        self._module = module
        self._table = table

    def __iter__(self) -> Iterator[str]:
        return iter(getattr(import_module(f"tagsvm.method.{self._module}"), self._table))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tagsvm", description="Concept detectors from noisily tagged photos."
    )
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        return commands.add_parser(
            name, help=summary, description=description, argument_default=argparse.SUPPRESS
        )

    _add_learning(command("keywords", "list a library's keywords and how well each can be learnt, as CSV"))
    _add_tag(command("tag", "suggest the keywords that photos lack, as CSV"))
    _add_review(command("audit", "list the keywords that photos have, least likely first, as CSV"))
    _add_rank(command("rank", "rank a collection's photos by their tags, as CSV"))
    _add_train(command("train", "train a detector from a collection's train photos"))
    _add_search(command("search", "rank photos by their pixels with a detector, as CSV"))
    _add_harvest(command("harvest", f"collect tagged photos from Flickr, with the key in {KEY_VARIABLE}"))
    command("study", "run the paper's study, or your own")
    _add_export(command("export", "save one of a study's detectors for tagsvm search"))
    return parser


def _add_method(parser: argparse._ActionsContainer, option: str, names: _MethodNames, default: str) -> None:
    action = parser.add_argument(option, metavar="NAME", help=f"one of %(choices)s (default: {default})")
    action.choices = names  # only now, since add_argument may list them


def _add_terms(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--terms",
        action=_OneConcept,
        required=True,
        metavar="A,B",
        help="one concept's words, its name first: dog,puppy",
    )


def _add_exclude(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        action="append",
        metavar="PATTERN",
        help="skip files and folders such as Exports or '*.png'; may be repeated",
    )


def _add_tagged_photos(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument(name, type=Path, help="a folder of photos with keywords, or a folder with images.csv")
    _add_exclude(parser)
    parser.add_argument(
        "--synonyms",
        action="append",
        metavar="A,B",
        help="keywords that all mean the first: dog,Hund; may be repeated",
    )
    parser.add_argument("--seed", type=int, help="of the random samples (default: 0)")


def _add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--features",
        metavar="A,B",
        help="default: the collection's stored features, or else siglip2, a model that is downloaded once. "
        "built-in names five colour and texture features, which need no download but find far less. "
        "Another model is named as in hf:facebook/dinov2-small",
    )
    parser.add_argument(
        "--from-pictures",
        action="store_true",
        help="ignore stored features, and compute them from the pictures",
    )
    parser.add_argument(
        "--decisions",
        type=Path,
        metavar="FILE",
        help="a review saved from a gallery, if it is neither in Downloads nor in the photos' folder",
    )


def _add_learning(parser: argparse.ArgumentParser) -> None:
    _add_tagged_photos(parser, "library")
    _add_training(parser)


def _add_review(parser: argparse.ArgumentParser) -> None:
    _add_learning(parser)
    parser.add_argument(
        "--keywords", action=_Joined, metavar="A,B", help="only these (default: all that can be learnt)"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a gallery to review them in")


def _add_tag(parser: argparse.ArgumentParser) -> None:
    _add_review(parser)
    parser.add_argument("--min-probability", type=float, metavar="P", help="the cut-off (default: 0.3)")
    parser.add_argument(
        "--top", type=int, metavar="K", help="each photo's best K, whatever their probability"
    )
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--write", action="store_true", help="add the suggestions to XMP sidecars; pictures never change"
    )
    change.add_argument("--undo", action="store_true", help="remove what --write added, and nothing else")


def _add_rank(parser: argparse.ArgumentParser) -> None:
    _add_tagged_photos(parser, "collection")
    _add_terms(parser)
    parser.add_argument("--recipe", choices=["refined", "paper"], help="default: refined")


def _add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="such as dog.h5")


def _add_train(parser: argparse.ArgumentParser) -> None:
    _add_tagged_photos(parser, "collection")
    _add_terms(parser)
    _add_output(parser)
    _add_training(parser)
    _add_method(parser, "--recipe", _MethodNames("recipe.catalogue", "RECIPES"), "refined")
    paper = parser.add_argument_group("options of --recipe paper")
    paper.add_argument("--n", type=int, help="train on up to 2N photos (default: 2000)")
    _add_method(paper, "--selection", _MethodNames("selection", "SELECTIONS"), "top_bottom")
    _add_method(paper, "--method", _MethodNames("weights", "WEIGHTINGS"), "s_svm")
    paper.add_argument("--kernel", choices=KERNELS, help="default: nonlinear")


def _add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("detector", type=Path, help="a file from tagsvm train")
    parser.add_argument(
        "photos", type=Path, nargs="+", help="a collection or zip file, or any number of folders and pictures"
    )
    _add_exclude(parser)
    parser.add_argument("--top", type=int, metavar="K", help="keep the best K photos")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a gallery of the best photos")


def _add_export(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", type=Path, help="the study's results folder")
    parser.add_argument("--concept", action=_OneConcept, required=True, metavar="NAME", help="such as dog")
    _add_output(parser)
    # A study may have methods of its own, so only its results know the choices.
    row = parser.add_argument_group("which of the concept's rows in ap.csv")
    for column in ("dataset", "selection", "method"):
        row.add_argument(f"--{column}", metavar="NAME")
    row.add_argument("--kernel", choices=KERNELS)
    row.add_argument("--n", type=int)
    row.add_argument("--seed", type=int)


def _add_harvest(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="a new folder, or an earlier harvest to add to")
    _add_terms(parser)
    parser.add_argument(
        "--per-word", type=int, metavar="N", help=f"photos for each word (default: {PER_WORD})"
    )
    parser.add_argument(
        "--licences", metavar="A,B", help=f"among {', '.join(LICENCE_NAMES)} (default: all but reserved)"
    )
    parser.add_argument(
        "--no-widen", dest="widen", action="store_false", help="search the terms alone, without WordNet"
    )
    parser.add_argument("--endpoint", metavar="URL", help="of the API, in place of Flickr's")
