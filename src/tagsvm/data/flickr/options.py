"""The harvest's defaults and Flickr's licences. Standard library only, for the command line's help."""

from collections.abc import Iterable

from tagsvm.errors import InputError, suggest

ENDPOINT = "https://api.flickr.com/services/rest/"
KEY_VARIABLE = "FLICKR_API_KEY"
# The API's terms prescribe the first sentence.
NOTICE = (
    "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc. The API's terms let "
    "you keep photos only for a reasonable time: delete the harvest when you no longer need it."
)
PER_WORD = 200

# The ids of flickr.photos.licenses.getInfo: a short name to choose by, and the name for the credit.
LICENCES = {
    0: ("reserved", "All Rights Reserved"),
    1: ("by-nc-sa", "CC BY-NC-SA 2.0"),
    2: ("by-nc", "CC BY-NC 2.0"),
    3: ("by-nc-nd", "CC BY-NC-ND 2.0"),
    4: ("by", "CC BY 2.0"),
    5: ("by-sa", "CC BY-SA 2.0"),
    6: ("by-nd", "CC BY-ND 2.0"),
    7: ("commons", "No known copyright restrictions"),
    8: ("usgov", "United States Government Work"),
    9: ("cc0", "CC0 1.0"),
    10: ("pdm", "Public Domain Mark 1.0"),
    11: ("by", "CC BY 4.0"),
    12: ("by-sa", "CC BY-SA 4.0"),
    13: ("by-nd", "CC BY-ND 4.0"),
    14: ("by-nc", "CC BY-NC 4.0"),
    15: ("by-nc-sa", "CC BY-NC-SA 4.0"),
    16: ("by-nc-nd", "CC BY-NC-ND 4.0"),
}
LICENCE_NAMES = tuple(dict.fromkeys(name for name, _ in LICENCES.values()))


def licence_ids(choices: str | Iterable[str | int] | None) -> list[int]:
    """Flickr's ids for short names or ids, listed or comma-separated. By default, all that allow copying."""
    listed = choices.split(",") if isinstance(choices, str) else choices or ()
    chosen: set[int] = set()
    for choice in filter(None, (str(entry).strip().lower().removeprefix("cc-") for entry in listed)):
        matching = {number for number, (name, _) in LICENCES.items() if choice in (name, str(number))}
        if not matching:
            raise InputError(
                f"'{choice}' is not a Flickr licence. {suggest(choice, LICENCE_NAMES)} "
                f"The choices are {', '.join(LICENCE_NAMES)}, or Flickr's ids 0 to {max(LICENCES)}."
            )
        chosen |= matching
    return sorted(chosen or set(LICENCES) - {0})
