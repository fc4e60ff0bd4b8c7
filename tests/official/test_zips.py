import random
import zipfile

import pytest

from tagsvm.data.official.zips import open_zip
from tagsvm.errors import InputError
from tests.official.miniature import zipped

MEMBERS = {"a/b/1.txt": b"one" * 50, "empty.txt": b"", "é.txt": bytes(range(256))}


def read_all(path):
    with open_zip(path) as archive:
        return {archive.name(entry): archive.read(entry) for _, entry in archive.entries()}


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("zip64_limit", [3, 100, zipfile.ZIP64_LIMIT])
def test_reads_what_zipfile_wrote(tmp_path, monkeypatch, method, zip64_limit):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", zip64_limit)
    path = tmp_path / "a.zip"
    path.write_bytes(zipped(MEMBERS, method))
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = b"A comment follows the end record."
    assert read_all(path) == MEMBERS


def test_a_member_count_that_wrapped_loses_nothing(tmp_path):
    data = zipped(MEMBERS)
    (tmp_path / "a.zip").write_bytes(data[:-14] + bytes([1, 0, 1, 0]) + data[-10:])
    assert read_all(tmp_path / "a.zip") == MEMBERS


def test_other_compression_is_refused_with_the_fix(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped(MEMBERS, zipfile.ZIP_BZIP2))
    with pytest.raises(InputError, match="pack it again"):
        read_all(tmp_path / "a.zip")


def test_every_truncation_is_refused(tmp_path):
    data = zipped(MEMBERS)
    for length in range(len(data)):
        path = tmp_path / f"{length}.zip"
        path.write_bytes(data[:length])
        with pytest.raises(InputError, match=f"{path.name} cannot be used"):
            read_all(path)


def test_a_changed_byte_is_refused_or_changes_no_content(tmp_path):
    data, rng, refused = zipped(MEMBERS), random.Random(0), 0
    for position in range(len(data)):
        spoilt = bytearray(data)
        spoilt[position] ^= rng.randrange(1, 256)
        path = tmp_path / f"{position}.zip"
        path.write_bytes(spoilt)
        try:
            assert set(read_all(path).values()) <= set(MEMBERS.values())
        except InputError:
            refused += 1
    assert refused > 256
