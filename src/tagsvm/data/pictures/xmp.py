"""An XMP packet whose lists can be read and changed, while all else in it stays."""

import json
import re
from collections.abc import Collection, Iterable

from lxml import etree

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "pdf": "http://ns.adobe.com/pdf/1.3/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "expressionmedia": "http://ns.microsoft.com/expressionmedia/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "tagsvm": "urn:tagsvm:xmp/1/",  # the number is the format version of our marks
}
RDF = f"{{{NAMESPACES['rdf']}}}"
EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""

# Some programs leave out a namespace's last slash.
_PREFIXES = {f"{{{uri.rstrip('/')}{end}": prefix for prefix, uri in NAMESPACES.items() for end in ("", "/")}
_ROOT = re.compile(r"(?:[^<]|<\?.*?\?>|<!--.*?-->)*+(<([\w:.-]+).*</\2\s*>)", re.DOTALL)
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']((?:iso|windows)[\w-]+)""", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"<!\[CDATA\[.*?]]>|(&)(?!#?\w+;)", re.DOTALL)


class DamagedXmp(ValueError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"its XMP is damaged ({cause})")


def decode_text(content: bytes) -> tuple[str, str]:
    """The text and its encoding, which is seldom marked. Older programs write Windows-1252."""
    declared = _DECLARED_ENCODING.match(content)
    encoding = declared[1].decode() if declared else json.detect_encoding(content)
    try:
        return content.decode(encoding, "strict" if encoding.startswith("utf-8") else "ignore"), encoding
    except (UnicodeDecodeError, LookupError):
        return content.decode("cp1252", "replace"), "cp1252"


class Packet:
    """Fields are named like `dc:subject`. Raises `DamagedXmp`."""

    def __init__(self, content: bytes) -> None:
        text, self._encoding = decode_text(content) if content.strip(b"\0 \t\r\n") else (EMPTY, "utf-8")
        if not (root := _ROOT.match(text)):
            raise DamagedXmp("it is cut short, or is not XML")
        self._is_garbled = self._encoding == "cp1252" and "\ufffd" in text
        self._before = text[: root.start(1)]
        self._after = text[root.end(1) :]
        self._newline = "\r\n" if "\r\n" in root[1] else "\n"
        xml = (
            _BARE_AMPERSAND.sub(lambda hit: "&amp;" if hit[1] else hit[0], root[1])
            if "&" in text
            else root[1]
        )
        try:
            self._root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))
        except etree.XMLSyntaxError as error:
            raise DamagedXmp(error.msg) from error
        if (rdf := next(self._root.iter(f"{RDF}RDF"), None)) is None:
            raise DamagedXmp("it has no rdf:RDF")
        self._rdf = rdf

    def to_bytes(self) -> bytes:
        if self._is_garbled:
            raise DamagedXmp("it mixes encodings")
        xml = etree.tostring(self._root, encoding="unicode").replace("\n", self._newline)
        return (self._before + xml + self._after).encode(self._encoding, "xmlcharrefreplace")

    def is_empty(self) -> bool:
        return all(map(_is_bare, self._rdf))

    def fields(self) -> dict[str, list[str]]:
        """The items of each field in `NAMESPACES`. A field with a single value has one item."""
        fields: dict[str, list[str]] = {}
        for description in self._rdf.iterchildren(etree.Element):
            for name, value in description.items():
                if field := _field(name):
                    fields.setdefault(field, []).append(value)
            for element in description.iterchildren(etree.Element):
                if field := _field(element.tag):
                    fields.setdefault(field, []).extend(_items(element))
        return fields

    def add(self, field: str, items: Iterable[str]) -> None:
        """Append the items that a field lacks. A new field gets an rdf:Description of its own."""
        present = self.fields().get(field, [])
        element = next(iter(self._elements(field)), None)
        if element is None or element.find("*") is None:  # absent, or a single value where a list belongs
            self.delete(field)
            element = self._new_list(field)
            items = [*present, *items]
            present = []
        for item in dict.fromkeys(items):
            if item not in present:
                etree.SubElement(element.find("*"), f"{RDF}li").text = item

    def remove(self, field: str, items: Collection[str]) -> None:
        for element in self._elements(field):
            for item in element.findall(f"*/{RDF}li"):
                if item.text in items:
                    item.getparent().remove(item)

    def delete(self, field: str) -> None:
        """Remove a field, and its rdf:Description if that holds nothing else."""
        for description in self._rdf.findall("*"):
            was_bare = _is_bare(description)
            for name in [name for name in description.attrib if _field(name) == field]:
                del description.attrib[name]
            for element in description.findall("*"):
                if _field(element.tag) == field:
                    description.remove(element)
            if _is_bare(description) and not was_bare:
                self._rdf.remove(description)

    def _elements(self, field: str) -> list[etree._Element]:
        return [element for element in self._rdf.iterfind("*/*") if _field(element.tag) == field]

    def _new_list(self, field: str) -> etree._Element:
        prefix, name = field.split(":")
        about = next((one.get(f"{RDF}about", "") for one in self._rdf.iterfind("*")), "")
        description = etree.SubElement(
            self._rdf, f"{RDF}Description", {f"{RDF}about": about}, {prefix: NAMESPACES[prefix]}
        )
        description.tail = "\n"
        element = etree.SubElement(description, f"{{{NAMESPACES[prefix]}}}{name}")
        etree.SubElement(element, f"{RDF}Seq" if field == "digiKam:TagsList" else f"{RDF}Bag")
        return element


def _field(qualified_name: str) -> str | None:
    namespace, _, name = qualified_name.partition("}")
    return f"{_PREFIXES[namespace]}:{name}" if namespace in _PREFIXES else None


def _is_bare(description: etree._Element) -> bool:
    return (
        description.tag == f"{RDF}Description"
        and not len(description)
        and set(description.attrib) <= {f"{RDF}about"}
    )


def _items(element: etree._Element) -> list[str]:
    if _field(element.tag) == "mwg-kw:Keywords":
        return _nested_keywords(element)
    texts = ("".join(item.itertext()) for item in list(element.iter(f"{RDF}li")) or [element])
    return [text for text in texts if text.strip()]


def _nested_keywords(element: etree._Element) -> list[str]:
    """The Metadata Working Group's tree of keywords, as paths like `Pets|dog`."""
    name = "(. | rdf:Description)/@mwg-kw:Keyword | (. | rdf:Description)/mwg-kw:Keyword/text()"
    return [
        "|".join(
            word
            for level in item.xpath("ancestor-or-self::rdf:li", namespaces=NAMESPACES)
            for word in level.xpath(name, namespaces=NAMESPACES)
        )
        for item in element.iter(f"{RDF}li")
    ]
