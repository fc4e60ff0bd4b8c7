"""A file server on the loopback interface that can misbehave in the ways real ones do."""

import hashlib
import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tagsvm.data.official.catalogue import DEFAULT_SOURCES


@dataclass
class Served:
    """One file, and how it is served."""

    body: bytes
    status: int = 200
    content_type: str = "application/octet-stream"
    ranges: bool = True
    if_range: bool = True
    etag: bool = True
    redirect: str = ""
    # These say what happens to the next requests, one each.
    cuts: list[int] = field(default_factory=list)  # hang up after so many bytes
    errors: list[int] = field(default_factory=list)  # answer with this status
    stalls: int = 0  # say nothing


@dataclass
class Request:
    method: str
    name: str
    start: int  # the first byte asked for


class Server(ThreadingHTTPServer):
    """Serves `files` by name, and logs `requests`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files: dict[str, Served] = {}
        self.requests: list[Request] = []
        self.closing = threading.Event()

    def url(self, name):
        return f"http://127.0.0.1:{self.server_port}/{name}"

    def add_folder(self, folder):
        """Serve every file under the folder by its base name."""
        for path in Path(folder).rglob("*"):
            if path.is_file():
                self.files[path.name] = Served(path.read_bytes())

    def sources(self):
        """A replacement for every default source, so that none of them is left to be tried."""
        return {name: [self.url(name)] for name in DEFAULT_SOURCES}

    def checksums(self):
        """No pins: the served files are not the official ones."""
        return dict.fromkeys(DEFAULT_SOURCES, "")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        self.server.requests.append(Request(self.command, name, start))
        file = self.server.files.get(name) or Served(b"", status=404)
        if file.stalls:
            file.stalls -= 1
            self.server.closing.wait()
        elif file.redirect:
            self._answer(302, {"Location": file.redirect})
        elif file.errors or file.status != 200:
            self._answer(file.errors.pop(0) if file.errors else file.status, {})
        else:
            self._send_file(file, start)

    do_HEAD = do_GET

    def _send_file(self, file, start):
        size, tag = len(file.body), f'"{hashlib.sha256(file.body).hexdigest()}"'
        headers = {"Content-Type": file.content_type} | ({"ETag": tag} if file.etag else {})
        if not file.ranges or (file.if_range and self.headers.get("If-Range", tag) != tag):
            start = 0
        if start and start >= size:
            self._answer(416, {"Content-Range": f"bytes */{size}"})
            return
        if start:
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        self._answer(206 if start else 200, headers, size - start)
        if self.command == "GET":
            self.wfile.write(file.body[start:][: file.cuts.pop(0) if file.cuts else None])

    def _answer(self, status, headers, length=0):
        self.send_response(status)
        for key, value in {**headers, "Content-Length": length}.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder=None):
    """A running `Server`, with the folder's files if one is given."""
    with Server() as server:
        if folder:
            server.add_folder(folder)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()


@contextmanager
def dead_host():
    """The address of a loopback port that we hold, and that takes no connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
