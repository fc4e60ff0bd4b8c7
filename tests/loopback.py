"""A file server on the loopback interface that can misbehave in the ways real ones do."""

import hashlib
import io
import json
import re
import socket
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tagsvm.data.official.catalogue import ARCHIVES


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
    retry_after: str = ""  # sent with each error
    # These say what happens to the next requests, one each.
    cuts: list[int] = field(default_factory=list)  # hang up after so many bytes
    errors: list[int] = field(default_factory=list)  # answer with this status
    stalls: int = 0  # say nothing


@dataclass
class Request:
    name: str
    start: int  # the first byte asked for
    stop: int | None


class Server(ThreadingHTTPServer):
    """Serves `files` by name, and logs `requests`."""

    def __init__(self, listening=True):
        super().__init__(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self.server_bind()
        if listening:
            self.server_activate()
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

    def add_mirror(self, top, files):
        """Serve files as the third party does, in three zips. Returns mirror/manifest.json."""
        paths = sorted(files, key=str.casefold)
        size = -(-len(paths) // 3)
        parts = []
        for number in (1, 2, 3):
            with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
                for path in paths[(number - 1) * size : number * size]:
                    with archive.open(f"{top}/{path}", "w", force_zip64=True) as member:
                        member.write(files[path])
            self.files[f"mirror/part{number}.zip"] = Served(buffer.getvalue())
            parts.append({"name": f"part{number}.zip", **_measures(buffer.getvalue())})
        listed = [{"path": path, **_measures(files[path])} for path in paths]
        manifest = {"archive": {"parts": parts}, "files": listed}
        self.files["mirror/manifest.json"] = Served(json.dumps(manifest).encode())
        return manifest

    def sources(self):
        """A replacement for every default source, so that none of them is left to be tried."""
        return {name: [self.url(name)] for name in ARCHIVES}

    def checksums(self):
        """No pins: the served files are not the official ones."""
        return dict.fromkeys(ARCHIVES, "")


def _measures(content):
    return {"bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.lstrip("/")
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        start = int(asked[1]) if asked else 0
        stop = int(asked[2]) + 1 if asked and asked[2] else None
        self.server.requests.append(Request(name, start, stop))
        file = self.server.files.get(name) or self.server.files.get(name.partition("?")[0])
        file = file or Served(b"", status=404)
        if file.stalls:
            file.stalls -= 1
            self.server.closing.wait()
        elif file.redirect:
            self._answer(302, {"Location": file.redirect})
        elif file.errors or file.status != 200:
            self._answer(
                file.errors.pop(0) if file.errors else file.status,
                {"Retry-After": file.retry_after} if file.retry_after else {},
            )
        else:
            self._send_file(file, start, stop)

    def _send_file(self, file, start, stop):
        size, tag = len(file.body), f'"{hashlib.sha256(file.body).hexdigest()}"'
        headers = {"Content-Type": file.content_type} | ({"ETag": tag} if file.etag else {})
        if not file.ranges or (file.if_range and self.headers.get("If-Range", tag) != tag):
            start, stop = 0, None
        if start and start >= size:
            self._answer(416, {"Content-Range": f"bytes */{size}"})
            return
        body = file.body[start:stop]
        if start or stop:
            headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{size}"
        self._answer(206 if start or stop else 200, headers, len(body))
        self.wfile.write(body[: file.cuts.pop(0) if file.cuts else None])

    def _answer(self, status, headers, length=0):
        self.send_response(status)
        for key, value in {**headers, "Content-Length": length}.items():
            self.send_header(key, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder=None, listening=True):
    """A running `Server`, with the folder's files. If not listening, it refuses until `server_activate`."""
    with Server(listening) as server:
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
