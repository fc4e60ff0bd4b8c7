"""What a harvest has found so far, kept in its folder so that it can resume."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tagsvm.data.flickr.paging import Cursor
from tagsvm.data.flickr.photos import Photo
from tagsvm.errors import InputError

JOURNAL = "harvest.sqlite"
FORMAT_VERSION = 1
_SCHEMA = f"""
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS searches (search TEXT PRIMARY KEY, uploaded_by INT, page INT, finished INT);
    CREATE TABLE IF NOT EXISTS results (search TEXT, id TEXT, photo TEXT, UNIQUE (search, id));
    CREATE TABLE IF NOT EXISTS delivered (id TEXT PRIMARY KEY);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


class Journal:
    """Each search's cursor and results, and the photos that have been added to images.csv."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def cursor(self, search: str) -> Cursor:
        """Where the search goes on."""
        query = "SELECT uploaded_by, page, finished FROM searches WHERE search = ?"
        row = self._database.execute(query, [search]).fetchone()
        return Cursor(*row) if row else Cursor(int(time.time()))

    def count(self, search: str) -> int:
        """How many distinct photos the search has found."""
        return self._database.execute("SELECT count(*) FROM results WHERE search = ?", [search]).fetchone()[0]

    def record(self, search: str, photos: Iterable[Photo], cursor: Cursor) -> int:
        """Store a page together with the cursor after it. Returns how many of its photos are new."""
        with self._database as database:
            place = (search, cursor.uploaded_by, cursor.page, cursor.finished)
            database.execute("REPLACE INTO searches VALUES (?, ?, ?, ?)", place)
            rows = [(search, photo.id, photo.model_dump_json()) for photo in photos]
            return database.executemany("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", rows).rowcount

    def wanted(self, search: str, limit: int) -> list[Photo]:
        """Those of the search's first results that have not been delivered."""
        query = """
            SELECT photo FROM (SELECT rowid AS rank, * FROM results WHERE search = ? ORDER BY rowid LIMIT ?)
            WHERE id NOT IN delivered ORDER BY rank
        """
        return [Photo.model_validate_json(text) for (text,) in self._database.execute(query, [search, limit])]

    def mark_delivered(self, photos: Iterable[Photo]) -> None:
        """These are never added again, so a row that the user deletes stays deleted."""
        with self._database as database:
            database.executemany(
                "INSERT OR IGNORE INTO delivered VALUES (?)", [[photo.id] for photo in photos]
            )


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """The journal of a new or an earlier harvest, locked against a second one. Other folders are refused."""
    path = folder / JOURNAL
    others = [entry for entry in folder.glob("[!.]*") if entry.name != "concepts.yaml"]
    if folder.is_file() or (others and not path.is_file()):
        raise InputError(f"{folder} holds files that no harvest wrote. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"{path} is from a newer tagsvm. Upgrade tagsvm.")
            database.executescript(_SCHEMA)
            yield Journal(database)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise InputError(f"Another harvest is running in {folder}. Wait for it to end.") from error
        raise InputError(
            f"{path} cannot be used: {error}. Check the disk, or choose a new folder."
        ) from error
