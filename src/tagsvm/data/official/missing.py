"""What stands between a study and its official inputs, and how a person mends it. No network access."""

from dataclasses import dataclass
from pathlib import Path

from tagsvm.data.official.addresses import published
from tagsvm.data.official.catalogue import Content, contents_of
from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.inputs import Located, locate, raw_folder
from tagsvm.data.official.members import check_holds, is_rar
from tagsvm.data.official.rars import rar_library
from tagsvm.errors import InputError


@dataclass(frozen=True)
class Missing:
    """An archive that is lacking or cannot be read. The advice holds no absolute path."""

    name: str
    advice: str
    is_absent: bool  # whether a download would mend it


def missing(data_dir: Path, dataset: str, part: str) -> list[Missing]:
    """Nothing if the part can be read."""
    faults = (fault_of(data_dir, content) for content in contents_of(dataset, part))
    return [fault for fault in faults if fault]


def fault_of(data_dir: Path, content: Content) -> Missing | None:
    """Why the content cannot be read, if it cannot."""
    if found := locate(data_dir, content):
        return _unreadable(data_dir, found)
    if content.optional:
        return None
    folder = _shown(raw_folder(data_dir, content.dataset), data_dir)
    if not content.archives:
        advice = (
            f"They cannot be downloaded. Put their folder or zip, or a link to it, in {folder}, "
            f"and name it {' or '.join(content.folders)}."
        )
        return Missing(f"The pictures of {content.dataset}", advice, is_absent=False)
    name = " or ".join(content.archives)
    advice = f"Get {_where_from(content)} and put it in {folder}."
    if any(map(is_rar, content.archives)):
        try:
            rar_library()
        except InputError as error:
            return Missing(name, f"{advice} {error}", is_absent=False)
    return Missing(name, advice, is_absent=True)


def _unreadable(data_dir: Path, found: Located) -> Missing | None:
    place = _shown(found.place, data_dir)
    try:
        check_holds(found)
    except BadArchive as error:
        instead = "go on without it" if found.content.optional else "have it downloaded"
        advice = (
            f"{place} cannot be used: {error.reason}. Move it away to {instead}, or get "
            f"{_where_from(found.content)} to replace it."
        )
    except InputError as error:
        advice = str(error)
    except OSError as error:
        advice = f"{place} cannot be read: {error.strerror}."
    else:
        return None
    return Missing(found.place.name, advice, is_absent=False)


def _where_from(content: Content) -> str:
    ways = []
    for archive in content.archives:
        entry = published()[archive]
        ways.append(f"{archive} from {' or '.join(entry.pages or entry.sources[:1])}")
    return ", or ".join(ways)


def _shown(path: Path, data_dir: Path) -> str:
    """A path that says nothing of the machine."""
    if not path.is_relative_to(data_dir):
        return f"NLTK's {path.name}"
    here = Path.cwd()
    if (whole := path.absolute()).is_relative_to(here):
        return str(whole.relative_to(here))
    return f"<data_dir>/{path.relative_to(data_dir)}"
