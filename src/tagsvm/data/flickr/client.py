"""Flickr's search and its pictures."""

import io
import json
import os
import re
from urllib.parse import urlencode

from PIL import Image
from pydantic import SecretStr

from tagsvm.data.flickr.options import ENDPOINT, KEY_VARIABLE
from tagsvm.data.flickr.photos import EXTRAS, Page
from tagsvm.data.flickr.transport import Patience, Transport
from tagsvm.data.retries import Refused, Unavailable
from tagsvm.errors import InputError

PAGE_SIZE = 500
PASSING_ERRORS = ("0", "10", "105", "106", "201")  # each says that the service is down for now
MAX_PIXELS = 25_000_000
RESUME = "Run the same command later: it goes on from here."

_PATH = r"/[\w./~%@=&?-]*"
_ENDPOINT = re.compile(
    r"(?P<origin>(?P<local>https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)|https://[\w.-]+(:\d+)?)(/[\w./-]*)?",
    re.ASCII,
)


class Client:
    """The key is read from the environment, and goes to the endpoint alone."""

    def __init__(self, endpoint: str, patience: Patience) -> None:
        if not (parts := _ENDPOINT.fullmatch(endpoint)):
            raise InputError(
                f"The endpoint must be an address like {ENDPOINT}, with no query. "
                "Plain http would show the key, and is for this machine only."
            )
        self._key = SecretStr(os.environ.get(KEY_VARIABLE, "").strip())
        if not self._key:
            raise InputError(
                f"Set {KEY_VARIABLE} to your Flickr API key. A new key takes a paid Flickr Pro account: "
                "https://www.flickr.com/services/apps/create/"
            )
        self.endpoint = endpoint
        origins = re.escape(parts["origin"]) + ("" if parts["local"] else r"|https://\w+\.staticflickr\.com")
        self._picture_address = re.compile(f"({origins}){_PATH}", re.ASCII)
        self._api = Transport(patience, patience.between_calls)
        self._pictures = Transport(patience)

    def close(self) -> None:
        """Let threads that wait for a picture give up."""
        self._pictures.close()

    def search(self, tag: str, licences: list[int], uploaded_by: int, page: int) -> Page:
        """A page of the public photos with this tag and uploaded by this time, newest first."""
        query = {
            "method": "flickr.photos.search",
            "tags": tag,
            "license": ",".join(map(str, licences)),
            "max_upload_date": uploaded_by,
            "sort": "date-posted-desc",
            "media": "photos",
            "safe_search": 1,
            "extras": EXTRAS,
            "per_page": PAGE_SIZE,
            "page": page,
            "format": "json",
            "nojsoncallback": 1,
        }
        try:
            return self._api.fetch(
                f"{self.endpoint}?{urlencode(query | {'api_key': self._key.get_secret_value()})}", self._parse
            )
        except Refused as failure:
            message = (
                f"{self.endpoint} refused the search for '{tag}': {failure}. "
                f"Check {KEY_VARIABLE} and the endpoint."
            )
        except Unavailable as failure:
            message = f"{self.endpoint} does not answer the search for '{tag}': {failure}. {RESUME}"
        # Raised outside the handlers, so that no exception that knows the address hangs on it.
        raise InputError(message)

    def picture(self, address: str) -> bytes:
        """A whole JPEG. Raises `Refused` or `Unavailable`."""
        if not self._picture_address.fullmatch(address):
            raise Refused("its address is not Flickr's")
        return self._pictures.fetch(address, _checked_jpeg)

    def _parse(self, body: bytes) -> Page:
        # An answer may quote the request. Real keys have 32 characters; a very short one is in any text.
        if len(self._key) >= 8:
            body = body.replace(self._key.get_secret_value().encode(), b"[key]")
        try:
            answer = json.loads(body)
            if answer["stat"] == "ok":
                return Page.model_validate(answer["photos"])
            code = str(answer.get("code"))
        except (ValueError, KeyError, TypeError, RecursionError):
            raise Unavailable("the answer is not a Flickr search result") from None
        reason = f"error {code!r:.10}, {answer.get('message')!r:.200}"
        raise Unavailable(reason) if code in PASSING_ERRORS else Refused(reason)


def _checked_jpeg(body: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(body), formats=["JPEG"]) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Refused("the picture is too large")
            picture.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        raise Refused("the answer is not a whole JPEG") from None
    return body
