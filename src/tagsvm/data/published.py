"""Results under fixed names, such as ap.csv, and the lists that say which files tagsvm wrote.

A file is ours only while a list names it with its present content. Standard library only, as every
listing of photos asks.
"""

import hashlib
import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from tagsvm.data.files import replacing, write_text
from tagsvm.data.fingerprints import file_digest
from tagsvm.errors import InputError

LISTS = ".tagsvm"  # holds <job>.<digest>.json for each job that wrote results
UNLISTED = "unlisted.0"  # the list of the results of release 0.1.0
_EDITED_SECONDS = 10


def _read_lists(folder: Path) -> dict[str, dict[str, str]]:
    """For each list, the SHA-256 of its files by their paths in the folder."""
    lists = {}
    for path in folder.glob(f"{LISTS}/[!.]*.json"):
        with suppress(FileNotFoundError):  # a job beside this one has just replaced it
            lists[path.stem] = json.loads(path.read_bytes())["files"]
    return lists or _unlisted_results(folder)


def _unlisted_results(folder: Path) -> dict[str, dict[str, str]]:
    """The results of release 0.1.0, which kept its lists in work/ and without checksums."""
    names = {
        os.path.normpath(f"work/current/{name}")
        for path in folder.glob(f"work/current/*_*.*.{'[0-9a-f]' * 16}.json")
        for name in json.loads(path.read_bytes())["files"]
    }
    present = [name for name in sorted(names or _named_by_report(folder)) if (folder / name).is_file()]
    # The forms of a table or figure were written together, so a much later one has been edited.
    written = {Path(name): (folder / name).stat().st_mtime for name in present}
    first = {
        path.with_suffix(""): written[path] for path in sorted(written, key=written.__getitem__, reverse=True)
    }
    ours = [path for path in written if written[path] - first[path.with_suffix("")] < _EDITED_SECONDS]
    return {UNLISTED: {path.as_posix(): file_digest(folder / path) for path in ours}} if ours else {}


def _named_by_report(folder: Path) -> list[str]:
    """Where work/ was deleted too, those results are known by their own marks."""
    if not _starts_with(folder / "inputs/tags.json", b'{\n "format_version": 1,\n "files"'):
        return []
    names = ["inputs/tags.json", "inputs/features.json"]
    tables = ("ap.csv", "tag_ap.csv", "concepts.csv")
    names += [name for name in tables if _starts_with(folder / name, b"dataset,concept,")]
    for table in folder.glob("tables/*.csv"):
        forms = [table.with_suffix(suffix) for suffix in (".csv", ".md", ".tex")]
        if all(map(Path.is_file, forms)) and b",origin" in table.read_bytes().partition(b"\n")[0]:
            names += [f"tables/{form.name}" for form in forms]
    if _starts_with(captions := folder / "figures/captions.json", b'{\n "format_version": 1,'):
        numbers = [figure["number"] for figure in json.loads(captions.read_bytes())["figures"]]
        names += [f"figures/figure{number}.{suffix}" for number in numbers for suffix in ("pdf", "png")]
        names.append("figures/captions.json")
    if "tables/claims.csv" in names:
        names += ["report.html", "summary.txt"]
    return names


def _starts_with(path: Path, start: bytes) -> bool:
    return path.is_file() and path.read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(start)


def _unchanged(folder: Path, files: Mapping[str, str]) -> set[Path]:
    paths = {folder / name: checksum for name, checksum in files.items()}
    return {path for path, checksum in paths.items() if path.is_file() and file_digest(path) == checksum}


def our_files(folder: Path) -> set[Path]:
    """The results in a folder that are still as tagsvm wrote them."""
    return {path for files in _read_lists(folder).values() for path in _unchanged(folder, files)}


def refuse_foreign(folder: Path, paths: Collection[Path], ours: Collection[Path]) -> None:
    """Stop if writing these paths would destroy something that is not among `our_files`."""
    foreign = {path for path in paths if os.path.lexists(path) and path not in ours}
    foreign |= {path.parent for path in paths if path.parent.is_file()}
    if foreign:
        listed = "".join(f"\n  {path}" for path in sorted(foreign))
        raise InputError(
            f"The study would replace files in {folder} that tagsvm did not write, or that were edited since:"
            f"{listed}\nMove them away, or choose another results_dir."
        )


def list_names(folder: Path) -> set[str]:
    """The lists in a folder, each named <job>.<digest>."""
    return {path.stem for path in folder.glob(f"{LISTS}/[!.]*.json")}


def is_published(folder: Path, name: str) -> bool:
    """Whether the files of this list are all there, as it gives them."""
    path = folder / LISTS / f"{name}.json"
    files = json.loads(path.read_bytes())["files"] if path.exists() else {}
    return bool(files) and len(_unchanged(folder, files)) == len(files)


def _write_list(folder: Path, name: str, files: Mapping[str, str]) -> None:
    write_text(folder / LISTS / f"{name}.json", json.dumps({"format_version": 1, "files": files}, indent=1))


def migrate(folder: Path) -> None:
    """List the results of release 0.1.0, before a job changes the marks that they are known by."""
    if not list_names(folder):
        for name, files in _unlisted_results(folder).items():
            _write_list(folder, name, files)


def publish(folder: Path, name: str, files: Mapping[str, bytes]) -> None:
    """Write the files of the job <job>.<digest>, in place of that job's earlier ones."""
    migrate(folder)
    refuse_foreign(folder, [folder / path for path in files], our_files(folder))
    job = name.rpartition(".")[0]
    withdraw(folder, {older for older in list_names(folder) if older.rpartition(".")[0] == job})
    # The list comes first, so that a kill leaves no file of ours that looks like someone else's.
    _write_list(folder, name, {path: hashlib.sha256(content).hexdigest() for path, content in files.items()})
    for path, content in files.items():
        with replacing(folder / path) as temporary:
            temporary.write_bytes(content)


def withdraw(folder: Path, names: Collection[str]) -> None:
    """Remove these lists, and those of their files that are unchanged and in no other list."""
    lists = _read_lists(folder)
    kept = {path for name in lists.keys() - names for path in _unchanged(folder, lists[name])}
    for name in lists.keys() & names:
        for path in _unchanged(folder, lists[name]) - kept:
            path.unlink(missing_ok=True)
        (folder / LISTS / f"{name}.json").unlink(missing_ok=True)
