from tagsvm.errors import InputError
from tagsvm.method.svm.estimator import FuzzySVC
from tagsvm.tool.detector import Detector
from tagsvm.tool.exporting import export
from tagsvm.tool.harvesting import harvest
from tagsvm.tool.keywording import audit, keywords
from tagsvm.tool.ranking import rank
from tagsvm.tool.searching import search
from tagsvm.tool.tagging import tag
from tagsvm.tool.training import train

__all__ = [
    "Detector",
    "FuzzySVC",
    "InputError",
    "audit",
    "export",
    "harvest",
    "keywords",
    "rank",
    "search",
    "tag",
    "train",
]

_MODULES: dict[str, str]
