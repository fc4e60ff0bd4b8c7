"""Writing suggested keywords to XMP sidecars, and taking them out again. Pictures are never changed."""

import errno
import logging
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tagsvm.data.files import PARTIAL_PREFIX, replacing
from tagsvm.data.pictures.fields import (
    COPIED,
    CREATED,
    FILE,
    SUGGESTED,
    WAS_EMPTY,
    WRITTEN_FIELDS,
    Keyword,
    copy_items,
    levels,
    our_fields,
    parse_all,
    spell,
    stated_keywords,
)
from tagsvm.data.pictures.keywords import read_keywords
from tagsvm.data.pictures.listing import SIDECAR_SUFFIX, Exclusion, Skipped, is_sidecar
from tagsvm.data.pictures.source import FolderPictures, open_pictures
from tagsvm.data.pictures.xmp import DamagedXmp, Packet
from tagsvm.errors import InputError

logger = logging.getLogger(__name__)


@dataclass
class Changes:
    keywords: int = 0  # added by `write_keywords`, or removed by `undo_keywords`
    withdrawn: int = 0  # removed by `write_keywords`
    sidecars: list[Path] = field(default_factory=list)  # changed, made or deleted
    skipped: list[Skipped] = field(default_factory=list)


def check_writable(folder: Path) -> None:
    """Refuse a collection whose pictures can have no sidecars."""
    _open_folder(folder)


def write_keywords(
    folder: Path,
    keywords: Mapping[str, Iterable[str]],
    hierarchy: Mapping[str, Keyword] | None = None,
    withdrawn: Mapping[str, Collection[str]] | None = None,
    exclude: Sequence[str] = (),
) -> Changes:
    """Add keywords to the photos of these ids, and remove the `withdrawn` ones of those written earlier.

    A keyword is written once: if the user has deleted it since, it stays deleted.
    """
    hierarchy = hierarchy or {}
    withdrawn = withdrawn or {}
    pictures = _open_folder(folder)
    _remove_partial_files(pictures)
    exclusion = Exclusion(pictures.root, exclude)
    ids = list({**keywords, **withdrawn})
    changes = Changes()
    for photo_id, name in zip(ids, pictures.locate(ids), strict=True):
        own = read_keywords(pictures, name).own
        wanted = parse_all("|".join(hierarchy.get(word, [word])) for word in keywords.get(photo_id, []))
        lacking = [keyword for keyword in wanted if keyword[-1].casefold() not in levels(own)]
        added: set[Keyword] = set()
        removed: set[Keyword] = set()
        files = [file for file in pictures.files_of(name) if not exclusion.matches(file)]
        for path in dict.fromkeys(_sidecar_path(pictures, file) for file in files):
            if photo_id in withdrawn:
                removed.update(_edit(path, partial(_remove, words=withdrawn[photo_id]), changes))
            added.update(
                _edit(
                    path, partial(_add, keywords=lacking, own=own, is_new=not os.path.lexists(path)), changes
                )
            )
        changes.keywords += len(added)
        changes.withdrawn += len(removed)
    return changes


def undo_keywords(
    folder: Path, exclude: Sequence[str] = (), keywords: Collection[str] | None = None
) -> Changes:
    """Remove what `write_keywords` added, or only these keywords, from every sidecar."""
    pictures = _open_folder(folder, exclude)
    _remove_partial_files(pictures)
    photos = {
        sidecar: name
        for name in pictures.picture_names
        for file in pictures.files_of(name)
        for sidecar in pictures.sidecars_of(file)
    }
    changes = Changes()
    removed: set[tuple[str, Keyword]] = set()
    # A sidecar may have outlived its picture.
    for sidecar in photos if exclude else filter(is_sidecar, pictures.names):
        gone = _edit(pictures.path(sidecar), partial(_remove, words=keywords), changes)
        removed.update((photos.get(sidecar, sidecar), keyword) for keyword in gone)
    changes.keywords = len(removed)
    return changes


def _open_folder(folder: Path, exclude: Sequence[str] = ()) -> FolderPictures:
    with open_pictures(folder, exclude) as pictures:
        if not isinstance(pictures, FolderPictures):
            raise InputError(f"{pictures.root}: sidecars cannot be written into a zip file. Unpack it first.")
        return pictures


def _remove_partial_files(pictures: FolderPictures) -> None:
    """Those that a killed run has left."""
    for folder in {pictures.path(name).parent for name in pictures.picture_names}:
        for path in folder.glob(f"{PARTIAL_PREFIX}{'[0-9a-f]' * 12}.[xX][mM][pP]"):
            path.unlink(missing_ok=True)


def _sidecar_path(pictures: FolderPictures, file: str) -> Path:
    """The sidecar that a file has, unless another photo shares it; else photo.jpg.xmp."""
    for sidecar in pictures.sidecars_of(file):
        if not pictures.is_shared(sidecar):
            return pictures.path(sidecar)
    return Path(f"{pictures.path(file)}{SIDECAR_SUFFIX}")


def _add(packet: Packet, keywords: list[Keyword], own: list[Keyword], is_new: bool) -> list[Keyword]:
    """Add the keywords that were never written to this sidecar, and return those."""
    fields = packet.fields()
    written = parse_all(fields.get(SUGGESTED, []))
    stated = stated_keywords(fields) or []
    # To mark a keyword that is there already would let `undo_keywords` take it away.
    taken = {keyword[-1].casefold() for keyword in written + stated}
    new = list({word[-1].casefold(): word for word in keywords if word[-1].casefold() not in taken}.values())
    if not new:
        return []
    # Photo managers read one field and no other, so a new field must hold the photo's own keywords too.
    absent = [name for name in WRITTEN_FIELDS if name not in fields]
    empty = [name for name in WRITTEN_FIELDS if stated and not written and fields.get(name) == []]
    for name in WRITTEN_FIELDS:
        copies = copy_items(name, own) if name in absent + empty else []
        packet.add(name, copies + [spell(name, keyword) for keyword in new])
    if not written:
        packet.add(COPIED, [spell(COPIED, keyword) for keyword in own])
    created = [*absent, *empty, *(WAS_EMPTY + name for name in empty)]
    packet.add(CREATED, [*created, FILE] if is_new else created)
    packet.add(SUGGESTED, [spell(SUGGESTED, keyword) for keyword in new])
    return new


def _remove(packet: Packet, words: Iterable[str] | None) -> list[Keyword]:
    """Remove these of our keywords, or all, and return them. With the last go our fields and marks."""
    fields = packet.fields()
    suggested = parse_all(fields.get(SUGGESTED, []))
    unwanted = levels(suggested if words is None else parse_all(words))
    gone = [keyword for keyword in suggested if keyword[-1].casefold() in unwanted]
    for name in (*WRITTEN_FIELDS, SUGGESTED):
        packet.remove(name, [spell(name, keyword) for keyword in gone])
    if gone and gone == suggested:
        for name in (*our_fields(fields), SUGGESTED, COPIED, CREATED):
            if WAS_EMPTY + name in fields.get(CREATED, []):
                packet.remove(name, fields.get(name, []))
            else:
                packet.delete(name)
    return gone


def _edit(path: Path, change: Callable[[Packet], list[Keyword]], changes: Changes) -> list[Keyword]:
    """Apply a change to a sidecar, whole or not at all. One that cannot be changed is reported."""
    target = path.resolve()  # a link stays a link
    try:
        packet = Packet(target.read_bytes() if target.exists() else b"")
        is_ours = FILE in packet.fields().get(CREATED, [])
        if not (changed := change(packet)):
            return []
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        if is_ours and packet.is_empty():
            target.unlink()
        else:
            with replacing(target) as temporary:
                temporary.write_bytes(packet.to_bytes())
                if target.exists():
                    shutil.copymode(target, temporary)
    except (OSError, DamagedXmp) as error:
        reason = getattr(error, "strerror", None) or str(error)
        logger.warning("%s is left as it is: %s.", path, reason)
        changes.skipped.append(Skipped(str(path), reason))
        return []
    if changes.sidecars[-1:] != [path]:
        changes.sidecars.append(path)
    return changed
