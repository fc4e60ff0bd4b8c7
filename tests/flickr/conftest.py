"""A stand-in for Flickr on loopback, which follows the documentation of flickr.photos.search."""

import io
import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from PIL import Image

from tagsvm.data.flickr.harvest import harvest
from tagsvm.data.flickr.transport import Patience

KEY = "0123456789abcdef0123456789abcdef"
EXTRA_FIELDS = {"owner_name": "ownername", "date_upload": "dateupload"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answer(self.path)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    key = KEY

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.endpoint = f"{self.origin}/rest/"
        self.photos, self.searches, self.downloads = [], [], []
        self.scripted = {}  # a path's next answers: (status, headers, body), or functions that give them
        Image.new("RGB", (16, 16), "teal").save(buffer := io.BytesIO(), "JPEG")
        self.jpeg = buffer.getvalue()

    def add(self, count=1, **fields):
        """Photos with the ids 1, 2 and so on, each older than the last."""
        for number in range(len(self.photos) + 1, len(self.photos) + count + 1):
            usual = {"id": str(number), "owner": "12@N01", "ownername": "owner", "tags": "dog park"}
            usual |= {
                "license": "4",
                "dateupload": str(10**9 - number),
                "url_m": f"{self.origin}/{number}.jpg",
            }
            self.photos.append(usual | fields)

    def answer(self, target):
        address = urlsplit(target)
        query = dict(parse_qsl(address.query))
        self.searches.append(query) if address.path == "/rest/" else self.downloads.append(address.path)
        if script := self.scripted.get(address.path):
            answer = script.pop(0)
            return answer() if callable(answer) else answer
        if address.path != "/rest/":
            return 200, {}, self.jpeg
        if query["api_key"] != KEY:
            return self.failure(100, f"Invalid API Key in {target}")
        return 200, {}, json.dumps({"stat": "ok", "photos": self.search(query)}).encode()

    def search(self, query):
        found = [
            photo
            for photo in self.photos
            if query["tags"] in photo["tags"].split()
            and photo["license"] in query["license"].split(",")
            and int(photo["dateupload"]) <= int(query["max_upload_date"])
        ]
        found.sort(key=lambda photo: -int(photo["dateupload"]))
        size, page = min(int(query["per_page"]), 500), int(query["page"])
        start = (page - 1) * size if page * size <= 4000 else 0
        fields = {"id", "owner", *(EXTRA_FIELDS.get(extra, extra) for extra in query["extras"].split(","))}
        entries = [
            {name: photo[name] for name in fields & set(photo)} for photo in found[start : start + size]
        ]
        return {"page": page, "pages": -(-len(found) // size), "perpage": size, "photo": entries}

    @staticmethod
    def failure(code, message="Service currently unavailable"):
        return 200, {}, json.dumps({"stat": "fail", "code": code, "message": message}).encode()

    def handle_error(self, *_):
        """Clients hang up on purpose here."""


@contextmanager
def serving():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def flickr(monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        yield server


@pytest.fixture
def bystander():
    """A second server, which a harvest must never reach."""
    with serving() as server:
        yield server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "dogs"


@pytest.fixture
def run(flickr, folder):
    hurried = Patience(between_calls=0, first_wait=0, attempts=3, timeout=10)
    return partial(harvest, folder=folder, endpoint=flickr.endpoint, patience=hurried)
