import socket

import pytest

from tagsvm.data.official import download, inputs
from tests.loopback import serving


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    """No host but loopback, no proxy, no pauses, and none of this machine's NLTK data."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        assert host == "127.0.0.1", f"A test tried to reach {host}"
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.delenv("NLTK_DATA", raising=False)
    monkeypatch.setattr(inputs, "NLTK_PREFIXES", ())


@pytest.fixture
def server():
    with serving() as running:
        yield running
