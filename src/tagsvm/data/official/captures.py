"""The Internet Archive's captures of an address, looked up in its CDX index."""

import json
from urllib.parse import urlencode, urljoin

from tagsvm.data.official.download import Downloader
from tagsvm.data.retries import Refused

MOST_CAPTURES = 5  # each one that turns out bad may have cost a gigabyte
_OPTIONS = {"output": "json", "filter": "statuscode:200", "fl": "timestamp,original,mimetype,digest,length"}


def capture_addresses(downloader: Downloader, query: str) -> list[str]:
    """Where to download each different capture. The largest come first, since crawlers cut files short."""
    answer = downloader.read(f"{query}&{urlencode(_OPTIONS)}")
    try:
        fields, *rows = json.loads(answer or "[]") or [[]]
        captures = [dict(zip(fields, row, strict=True)) for row in rows]
        # A dead host's parking page answers 200 too.
        different = {one["digest"]: one for one in captures if one["mimetype"] != "text/html"}
        best = sorted(different.values(), key=_length, reverse=True)[:MOST_CAPTURES]
        # "id_" asks for the file as it was captured, with no frame around it.
        addresses = [f"{urljoin(query, '/web')}/{one['timestamp']}id_/{one['original']}" for one in best]
    except (ValueError, KeyError, TypeError) as error:
        raise Refused("the answer is not a list of captures") from error
    if not addresses:
        raise Refused("there is no capture")
    return addresses


def _length(capture: dict[str, str]) -> int:
    """The index writes "-" for a length that it does not know."""
    return int(capture["length"]) if str(capture["length"]).isdecimal() else 0
