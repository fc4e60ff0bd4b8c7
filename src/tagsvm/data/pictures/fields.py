"""Keywords in the XMP fields of each photo manager, and the marks on those that tagsvm wrote."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from html import unescape

Keyword = tuple[str, ...]  # its levels, from the top: ("Pets", "dog")
Fields = dict[str, list[str]]

SUBJECT = "dc:subject"
HIERARCHY = "lr:hierarchicalSubject"
TAGS_LIST = "digiKam:TagsList"
WRITTEN_FIELDS = (SUBJECT, HIERARCHY, TAGS_LIST)
BAR_FIELDS = (
    *(SUBJECT, HIERARCHY, "mediapro:CatalogSets", "expressionmedia:CatalogSets"),
    *("acdsee:keywords", "mwg-kw:Keywords"),
)
WINDOWS_FIELDS = ("MicrosoftPhoto:LastKeywordXMP", "MicrosoftPhoto:LastKeywordIPTC")
CATEGORIES = "acdsee:categories"
PDF_KEYWORDS = "pdf:Keywords"
KEYWORD_FIELDS = {*BAR_FIELDS, *WINDOWS_FIELDS, TAGS_LIST, CATEGORIES, PDF_KEYWORDS}
INTERNAL_ROOTS = ("darktable", "_Digikam_Internal_Tags_")  # below these, programs keep their own notes

# Our marks.
SUGGESTED = "tagsvm:Suggested"  # the keywords that we added
COPIED = "tagsvm:Copied"  # the photo's own keywords at that time, with which a new field starts
CREATED = "tagsvm:Created"  # the fields that we made, and `FILE` if we made the sidecar
FILE = "file"
WAS_EMPTY = "items of "  # in `CREATED`, before a field that was there already, and must stay


@lru_cache(maxsize=2**16)
def parse(text: str, separator: str = "|") -> tuple[Keyword, ...]:
    """The keywords in one item of a field. Semicolons separate keywords; a comma is part of one."""
    parts = re.split("[;\0]", unicodedata.normalize("NFC", text))
    keywords = (tuple(filter(None, map(_tidy, re.split(f"[|{separator}]", part)))) for part in parts)
    return tuple(filter(None, keywords))


def _tidy(level: str) -> str:
    return " ".join(re.sub("[\x01-\x1f\ufeff\ufffe\uffff]", " ", level).split())


def parse_all(items: Iterable[str], separator: str = "|") -> list[Keyword]:
    return [keyword for item in items for keyword in parse(item, separator)]


def spell(field: str, keyword: Keyword) -> str:
    """A keyword as an item of one of `WRITTEN_FIELDS`, or of our marks."""
    return keyword[-1] if field == SUBJECT else ("/" if field == TAGS_LIST else "|").join(keyword)


def copy_items(field: str, keywords: list[Keyword]) -> list[str]:
    """The items with which a new field keeps a photo's own keywords."""
    if field == SUBJECT:
        return [level for keyword in keywords for level in keyword]
    nested = {level for keyword in keywords if len(keyword) > 1 for level in keyword}
    return [spell(field, keyword) for keyword in keywords if len(keyword) > 1 or keyword[0] not in nested]


def levels(keywords: Iterable[Keyword]) -> set[str]:
    """Each level of each keyword, in folded case."""
    return {level.casefold() for keyword in keywords for level in keyword}


def our_fields(fields: Fields) -> list[str]:
    """The fields that we made, and in which nobody has changed the copies since."""
    suggested = parse_all(fields.get(SUGGESTED, []))
    copied = parse_all(fields.get(COPIED, []))
    return [
        field
        for field in WRITTEN_FIELDS
        if field in fields.get(CREATED, [])
        and set(fields.get(field, [])) - {spell(field, keyword) for keyword in suggested}
        == set(copy_items(field, copied))
    ]


def stated_keywords(fields: Fields) -> list[Keyword] | None:
    """The keywords of a packet; None if it has no field for them but our own."""
    stating = KEYWORD_FIELDS.intersection(fields).difference(our_fields(fields) if CREATED in fields else ())
    if not stating:
        return None
    stated = {field: items for field, items in fields.items() if field in stating}
    # Windows nests with slashes, and then does so in every field.
    windows = [item for field in WINDOWS_FIELDS for item in stated.get(field, [])]
    keywords = parse_all(
        item for field in BAR_FIELDS for item in stated.get(field, []) if item not in windows
    )
    keywords += parse_all(windows, "/") + _categories(stated.get(CATEGORIES, []))
    if TAGS_LIST in stated:
        # The other fields tell whether a slash is part of a name, as in AC/DC.
        others = parse_all(item for field in (SUBJECT, HIERARCHY) for item in fields.get(field, []))
        known = {spell(TAGS_LIST, keyword): keyword for keyword in others}
        for item in stated[TAGS_LIST]:
            keywords += [known[item]] if item in known else parse(item, "/")
    # This field is one text, a copy of the others in which commas are ambiguous.
    keywords = keywords or parse_all(item.replace(",", ";") for item in stated.get(PDF_KEYWORDS, []))
    internal = levels(keyword for keyword in keywords if keyword[0] in INTERNAL_ROOTS and len(keyword) > 1)
    return [keyword for keyword in keywords if not levels([keyword]) <= internal] if internal else keywords


def _categories(items: list[str]) -> list[Keyword]:
    """ACDSee keeps a tree of <Category> elements as the text of one field."""
    keywords: list[Keyword] = []
    branch: list[str] = []
    for closing, name in re.findall(r"<(/?)Category\b[^>]*>([^<]*)", "".join(items)):
        branch = branch[:-1] if closing else [*branch, unescape(name)]
        keywords += [] if closing else parse("|".join(branch))
    return keywords
