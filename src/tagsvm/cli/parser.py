"""The commands' arguments. Standard library only. An option that is left out keeps the Python default."""

import argparse
from pathlib import Path

from tagsvm.data.flickr.options import KEY_VARIABLE, LICENCE_NAMES, PER_WORD


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("tagsvm", version("tagsvm"))
        parser.exit()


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

    _add_concept(command("rank", "rank a collection's photos by their tags, as CSV"))
    _add_train(command("train", "train a detector from a collection's train photos"))
    _add_search(command("search", "rank photos by their pixels with a detector, as CSV"))
    _add_harvest(command("harvest", f"collect tagged photos from Flickr, with the key in {KEY_VARIABLE}"))
    command("study", "run the paper's study, or your own")
    return parser


def _add_terms(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--terms", required=True, metavar="A,B", help="the concept's words, its name first: dog,puppy"
    )


def _add_concept(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "collection", type=Path, help="a folder with images.csv, or a folder of photos with keywords"
    )
    _add_terms(parser)
    parser.add_argument("--recipe", choices=["refined", "paper"], help="default: refined")
    parser.add_argument("--seed", type=int, help="of the random samples (default: 0)")


def _add_train(parser: argparse.ArgumentParser) -> None:
    _add_concept(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="such as dog.h5")
    parser.add_argument(
        "--features",
        metavar="A,B",
        help="stored or built-in features, or a backbone such as hf:facebook/dinov2-small "
        "(default: the stored features, or else the built-in ones)",
    )
    parser.add_argument(
        "--from-pictures",
        action="store_true",
        help="ignore stored features, so that the detector can search any folder of photos",
    )
    paper = parser.add_argument_group("options of --recipe paper")
    paper.add_argument("--n", type=int, help="train on up to 2N photos (default: 2000)")
    paper.add_argument(
        "--selection", choices=["top_bottom", "uniform", "gaussian"], help="default: top_bottom"
    )
    paper.add_argument("--method", choices=["svm", "s_svm", "p_svm"], help="default: s_svm")
    paper.add_argument("--kernel", choices=["linear", "nonlinear"], help="default: nonlinear")


def _add_search(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("detector", type=Path, help="a file from tagsvm train")
    parser.add_argument("photos", type=Path, help="a collection, or a folder or zip file of photos")
    parser.add_argument("--top", type=int, metavar="K", help="keep the best K photos")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a gallery of the best photos")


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
