import csv
import io
import shutil
import socket
from dataclasses import dataclass
from functools import partial

import pytest

from tagsvm.cli.main import main
from tagsvm.data.generate.demo import write_demo
from tagsvm.data.official import inputs
from tagsvm.data.official.fetch import fetch
from tagsvm.tool import lexicons
from tests.loopback import serving


@pytest.fixture(scope="session")
def mirror():
    with serving() as server:
        yield server


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path, mirror):
    """Its own cache and working folder, none of this machine's NLTK data, and no host but loopback."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host == "127.0.0.1", f"A test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(
        lexicons, "fetch", partial(fetch, sources=mirror.sources(), checksums=mirror.checksums())
    )
    monkeypatch.setattr(inputs, "NLTK_PREFIXES", ())
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("TAGSVM_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def with_lexicons(monkeypatch, real_data):
    monkeypatch.setenv("NLTK_DATA", str(real_data / "nltk_data"))


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """300 generated photos with two stored features. Read it; do not change it."""
    write_demo(folder := tmp_path_factory.mktemp("demo"), images=300, concepts=2)
    return folder


@pytest.fixture
def copy(demo, tmp_path):
    return shutil.copytree(demo, tmp_path / "copy")


@pytest.fixture
def edit_rows():
    def edit(folder, change):
        """Update each row of images.csv with what `change` returns for it."""
        rows = list(csv.DictReader((folder / "images.csv").read_text("utf-8").splitlines()))
        with (folder / "images.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(row | change(row) for row in rows)

    return edit


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))

    def refused(self, message):
        assert (self.status, self.out) == (1, "")
        assert message in self.err


@pytest.fixture
def run(capsys):
    def command(*arguments):
        return Run(main(list(map(str, arguments))), *capsys.readouterr())

    return command
