"""Which files on disk will be read. Quick, and with no network access."""

import hashlib
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagsvm.data.files import GENERATED_MARK, write_text
from tagsvm.data.official.catalogue import LEXICONS, Archive, Content, contents_of
from tagsvm.errors import InputError

NLTK_PREFIXES = (
    *("~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib"),
    *("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"),
)


@dataclass(frozen=True)
class Located:
    """Where some content is: in one archive, or in unpacked files."""

    content: Content
    files: list[Path]
    archive: Archive | None
    obtained: str  # "by hand", "NLTK data" or "downloaded"

    @property
    def place(self) -> Path:
        """The archive, or the folder that holds the unpacked files."""
        return self.files[0] if self.archive else Path(os.path.commonpath([f.parent for f in self.files]))


def raw_folder(data_dir: Path, dataset: str) -> Path:
    """Where people place files by hand. Nothing is ever written there."""
    return data_dir / "raw" / dataset


def download_folder(data_dir: Path, dataset: str) -> Path:
    """Where downloads go."""
    return data_dir / "downloads" / dataset


def receipt_path(data_dir: Path, content: Content) -> Path:
    """The file with the SHA-256 of the first archive that was downloaded for this content."""
    return download_folder(data_dir, content.dataset) / f"first-{content.name}.sha256"


def _ticket_path(data_dir: Path, content: Content) -> Path:
    return receipt_path(data_dir, content).with_suffix(".id")


def expect_downloads(data_dir: Path, dataset: str, part: str) -> None:
    """Give each download that is still to come a random id, which stands for its content in `fingerprint`.

    Results that were made from another folder's downloads, or from deleted ones, then never pass as current.
    """
    for content in contents_of(dataset, part):
        ticket = _ticket_path(data_dir, content)
        if not (content.optional or ticket.exists() or locate(data_dir, content)):
            with suppress(OSError):  # the download itself will say that the folder cannot be written
                write_text(ticket, secrets.token_hex(8))


def locate(data_dir: Path, content: Content) -> Located | None:
    """Look among the files placed by hand, then on NLTK's search path, then among the downloads."""
    if found := _search(raw_folder(data_dir, content.dataset), content, "by hand"):
        return found
    if content.dataset in LEXICONS:
        archive = content.archives[0]
        for corpora in (folder / "corpora" for folder in nltk_search_path()):
            if found := _search(corpora / content.dataset, content, "NLTK data"):
                return found
            if os.access(corpora / archive.name, os.R_OK):
                return Located(content, [corpora / archive.name], archive, "NLTK data")
    # Last choice first: an archive that arrives later for other content then displaces nothing.
    for archive in reversed(content.archives):
        if (path := download_folder(data_dir, content.dataset) / archive.name).is_file():
            return Located(content, [path], archive, "downloaded")
    return None


def require(data_dir: Path, content: Content) -> Located:
    """As `locate`, for content that must be there."""
    if found := locate(data_dir, content):
        return found
    archive = content.archives[0]
    folder = raw_folder(data_dir, content.dataset)
    raise InputError(f"{archive.name} is missing. Get it from {archive.page} and put it in {folder}.")


def locate_part(data_dir: Path, dataset: str, part: str) -> list[Located]:
    """All that is there of one part."""
    return [found for content in contents_of(dataset, part) if (found := locate(data_dir, content))]


def is_present(data_dir: Path, dataset: str, part: str) -> bool:
    """Whether the part can be read with no download."""
    return all(content.optional or locate(data_dir, content) for content in contents_of(dataset, part))


def input_files(data_dir: Path, dataset: str, part: str) -> list[Path]:
    """The part's files that are there and will be read."""
    return list(dict.fromkeys(path for found in locate_part(data_dir, dataset, part) for path in found.files))


def fingerprint(data_dir: Path, dataset: str, part: str, digest: Callable[[Path], str]) -> str:
    """A digest of what will be read, which is the same before and after the first download.

    `digest` gives a file's SHA-256.
    """
    lines = []
    for content in contents_of(dataset, part):
        found, receipt = locate(data_dir, content), receipt_path(data_dir, content)
        ticket = _ticket_path(data_dir, content)
        as_first_downloaded = f"download {ticket.read_text() if ticket.is_file() else ''}"
        if found is None:
            state = as_first_downloaded
        elif found.archive is None:
            state = " ".join(sorted(f"{path.name.lower()}={digest(path)}" for path in found.files))
        else:
            state = digest(found.place)
            if receipt.is_file() and receipt.read_text().strip() == state:
                state = as_first_downloaded
        lines.append(f"{dataset} {content.name}: {state}")
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def lexicon_zip_or_folder(data_dir: Path, name: str) -> Path:
    """NLTK's zip of "wordnet" or "brown", or the folder that directly holds its files."""
    return require(data_dir, contents_of(name, "tags")[0]).place


def nltk_search_path() -> list[Path]:
    """`nltk.data.path`, without the second that importing NLTK takes."""
    named = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    usual = [f"{prefix}/nltk_data" for prefix in NLTK_PREFIXES]
    # Unlike Path.expanduser, this does not raise for an account with no home folder.
    return [Path(os.path.expanduser(folder)) for folder in named + usual]  # noqa: PTH111


def _search(root: Path, content: Content, obtained: str) -> Located | None:
    """Unpacked files come first: they may be there because the archive cannot be read."""
    paths = _files_by_name(root)
    if content.may_be_unpacked:
        names = sorted(filter(content.pattern.fullmatch, paths))
        if not content.lacks(names):
            if content.dataset not in LEXICONS and GENERATED_MARK.lower() in paths:
                names.append(GENERATED_MARK.lower())
            return Located(content, [Path(paths[name]) for name in names], None, obtained)
    for archive in reversed(content.archives):
        if path := paths.get(archive.name.lower()):
            return Located(content, [Path(path)], archive, obtained)
    return None


def _files_by_name(root: Path) -> dict[str, str]:
    """Paths by lower-case base name, at any depth. Of two with one name, the less deep one counts."""
    paths: dict[str, str] = {}
    folders, seen = [str(root)], set()
    for folder in folders:
        if (real := os.path.realpath(folder)) in seen or not os.access(folder, os.R_OK | os.X_OK):
            continue
        seen.add(real)
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not _is_bulk_or_clutter(entry.name)]
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir():
                folders.append(entry.path)
            elif entry.is_file():
                paths.setdefault(entry.name.lower(), entry.path)
    return paths


def _is_bulk_or_clutter(name: str) -> bool:
    """Pictures, and MIR FLICKR's folders 0 to 99, would take seconds to list if someone unpacked them."""
    return (
        name.startswith((".", "__MACOSX"))
        or name.endswith(".jpg")
        or name == "Flickr"
        or (name.isdigit() and len(name) <= 2)
    )
