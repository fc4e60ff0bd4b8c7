"""Search Flickr for each word, and write the photos as a collection (section 3.3)."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from tagsvm.data.files import PARTIAL_PREFIX, replacing
from tagsvm.data.flickr.client import RESUME, Client
from tagsvm.data.flickr.journal import Journal, open_journal
from tagsvm.data.flickr.options import ENDPOINT, NOTICE, PER_WORD, licence_ids
from tagsvm.data.flickr.paging import RESULT_CAP
from tagsvm.data.flickr.photos import Photo
from tagsvm.data.flickr.table import append_photos, listed_ids
from tagsvm.data.flickr.transport import Patience
from tagsvm.data.retries import RequestFailed, Unavailable
from tagsvm.errors import InputError
from tagsvm.method.text import run_together

DOWNLOAD_THREADS = 4
FAILURES_IN_A_ROW = 4  # more than bad luck: the service is down, or wants a rest

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Harvested:
    """Counts of photos. The next run tries the skipped ones again."""

    total: int
    added: int
    skipped: int

    def __str__(self) -> str:
        return f"{self.added:,} photos added, {self.skipped:,} skipped, {self.total:,} in the collection"


def harvest(
    words: list[str],
    folder: Path,
    *,
    per_word: int = PER_WORD,
    licences: str | Iterable[str | int] | None = None,
    endpoint: str = ENDPOINT,
    patience: Patience | None = None,
) -> Harvested:
    """Add the newest `per_word` photos tagged with each word to a new folder, or to an earlier harvest.

    The key comes from FLICKR_API_KEY. See `licence_ids` for the licences.
    """
    folder, allowed = Path(folder), licence_ids(licences)
    tags = list(dict.fromkeys(filter(None, map(run_together, words))))
    if not tags:
        raise InputError("There is no word to search for. Give at least one, such as 'dog'.")
    if per_word < 1:
        raise InputError(f"The number of photos for each word must be at least 1, not {per_word}.")
    client = Client(endpoint, patience or Patience())
    logger.info(NOTICE)
    with open_journal(folder) as journal:
        before = len(listed_ids(folder / "images.csv"))
        for leftover in folder.glob(f"images/{PARTIAL_PREFIX}*"):
            leftover.unlink()
        skipped: set[str] = set()
        for number, tag in enumerate(tags, 1):
            photos = [p for p in _search(client, journal, tag, allowed, per_word) if p.id not in skipped]
            skipped |= _collect(client, journal, folder, photos, f"{tag} ({number} of {len(tags)})")
        total = len(listed_ids(folder / "images.csv"))
    if not total:
        advice = "None of its pictures could be fetched." if skipped else "Try other words or more licences."
        raise InputError(f"The search gave no photos for {folder}. {advice}")
    return Harvested(total, total - before, len(skipped))


def _search(client: Client, journal: Journal, tag: str, licences: list[int], limit: int) -> list[Photo]:
    """Those of the tag's newest photos that the collection still lacks."""
    search = f"{client.endpoint} {tag} {licences}"
    cursor, fruitless = journal.cursor(search), 0
    # Flickr repeats results at times. One that does nothing else must not be asked for ever.
    while not cursor.finished and journal.count(search) < limit and fruitless <= 2 * RESULT_CAP:
        page = client.search(tag, licences, cursor.uploaded_by, cursor.page)
        photos = page.photos()
        cursor = cursor.after(page, photos)
        new = journal.record(search, [photo for photo in photos if photo.licence in licences], cursor)
        fruitless = 0 if new else fruitless + page.size
    return journal.wanted(search, limit)


def _collect(client: Client, journal: Journal, folder: Path, photos: list[Photo], title: str) -> set[str]:
    """Download the photos and list those that arrive, however this ends. Returns the ids of the others."""
    arrived, skipped, failures = [], set(), 0
    pool = ThreadPoolExecutor(DOWNLOAD_THREADS)
    try:
        downloads = [pool.submit(_download, client, photo, folder) for photo in photos]
        for photo, download in zip(
            tqdm(photos, title, unit=" photos", leave=False, disable=None), downloads, strict=True
        ):
            try:
                download.result()
            except RequestFailed as failure:
                logger.warning("Photo %s is skipped: %s.", photo.id, failure)
                skipped.add(photo.id)
                failures = failures + 1 if isinstance(failure, Unavailable) else 0
                if failures == FAILURES_IN_A_ROW:
                    raise InputError(f"Flickr's pictures do not arrive: {failure}. {RESUME}") from None
            else:
                arrived.append(photo)
                failures = 0
    except BaseException:
        client.close()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        if arrived:
            append_photos(folder / "images.csv", arrived)
            journal.mark_delivered(arrived)
    return skipped


def _download(client: Client, photo: Photo, folder: Path) -> None:
    path = folder / "images" / f"{photo.id}.jpg"
    if not path.exists():
        content = client.picture(photo.address)
        with replacing(path) as temporary:
            temporary.write_bytes(content)
