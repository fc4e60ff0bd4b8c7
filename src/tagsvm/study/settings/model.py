"""The study's settings. The defaults are the paper's; the schema and docs/settings.md come from here."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from tagsvm.data.official.catalogue import ARCHIVES
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.pictures.catalogue import computed_feature
from tagsvm.errors import suggest
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.study.settings.values import (
    Bins,
    ByName,
    Checksum,
    Count,
    Distinct,
    Features,
    File,
    Folder,
    Natural,
    Options,
    Positive,
    Sweep,
)

BASELINES = [name for name in RECIPES if name != "paper"]  # the study itself runs the paper's


def _check_known(place: str, names: Any, known: Any) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: '{name}' is unknown. {suggest(str(name), known)}")


class Section(BaseModel):
    """Refuses unknown keys, naming the nearest known one."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        if isinstance(values, dict):
            for key in values.keys() - cls.model_fields.keys():
                section, dot, rest = str(key).partition(".")
                hint = f"Write `{section}: {{{rest}: ...}}`." if dot else suggest(str(key), cls.model_fields)
                raise ValueError(f"unknown key '{key}'. {hint}")
        return {} if values is None else values


class Relevance(Section):
    similarity: str = Field(default="cr", examples=list(SIMILARITIES))
    """The word similarity, or a plugin's tag scorer, that the detectors are trained from."""
    corpus: Literal["brown", "brown_paragraphs", "brown_sentences", "tags", "file"] = "brown"
    """The texts that words are counted in: Brown (by document), the pool's own tags, or `corpus_file`."""
    corpus_file: File | None = None
    """A UTF-8 file with one text a line."""
    wordnet: bool = True
    """Add the terms' WordNet synonyms to a concept's words."""

    @property
    def lexicons(self) -> list[str]:
        used = {"wordnet": self.wordnet, "brown": self.corpus.startswith("brown")}
        return [name for name in used if used[name]]

    @model_validator(mode="after")
    def _file_given(self) -> Self:
        if (self.corpus == "file") != bool(self.corpus_file):
            raise ValueError("set `corpus: file` and `corpus_file` together, or neither")
        return self


class Uniform(Section):
    bins: Bins = 20
    """The number of equal bins."""
    refill: bool = False
    """Make up for short bins from the others, to reach 2N images."""


class Gaussian(Uniform):
    over: Literal["score", "probability"] = "score"
    """What the bins divide equally."""
    mean: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The mean of the normal density on p."""
    sd: Positive = 0.2
    """Its standard deviation."""


class Svm(Section):
    q_pos: Positive = 5.0
    """Q+, the cost of an error on a positive image."""
    q_neg: Positive = 1.0
    """Q-, the cost of an error on a negative image."""
    kernels: Distinct[Literal["linear", "nonlinear"]] = Field(default=["linear", "nonlinear"], min_length=1)
    """The tables' rows A and B."""
    width: Positive = 1.0
    """The non-linear kernels are exp(-d / (width · m)), where m is the pool's mean distance."""


class Diagnostics(Section):
    histogram_bins: Bins = 50
    """The bins of Table III's histograms."""
    lambda_values: Bins = 20
    """How many values of λ section 4.3's range holds."""
    lambda_span: Annotated[Positive, Field(gt=1)] = 10.0
    """That range runs from λ_a / span to λ_a · span."""


class Dataset(Section):
    sizes: Distinct[Count] = Field(default=[2000], min_length=1)
    """N: a training set holds up to 2N images."""
    features: Features | None = None
    """Each feature's non-linear kernel. By default the stored ones; others are computed from pictures."""
    terms: File | None = None
    """A file of concepts and their terms, in place of the built-in one or `concepts.yaml`."""


class NusWide(Dataset):
    features: Features = Field(
        default={"CH": "chi2", "CORR": "chi2", "EDH": "chi2", "WT": "rbf", "CM55": "rbf"}
    )
    """Each feature's non-linear kernel, `chi2` or `rbf`. Other features are computed from the pictures."""


class MirFlickr(Dataset):
    sizes: Distinct[Count] = Field(default=[2000, 4000, 6000], min_length=1)
    """N, for Tables V to VII."""
    features: Features = Field(default={"edge_histogram": "rbf"})
    """Each feature's non-linear kernel, `chi2` or `rbf`."""


class MirFlickr25k(Dataset):
    sizes: Distinct[Count] = Field(default=[250, 500], min_length=1)
    """N."""
    features: Features = Field(default={"siglip2": "rbf"})
    """Each feature's non-linear kernel. All are computed from the pictures."""


class Collection(Dataset):
    path: Folder
    """The collection's folder."""


class CrossDomain(Section):
    target: str = "mirflickr"
    """The data set of Table VIII. The table is computed once `source` or `models` is set."""
    source: str | None = None
    """The baseline is trained on this other data set's manual labels."""
    models: File | None = None
    """Or it is read from this folder of LIBSVM model files."""
    features: Distinct[str] = []
    """The features that both sides use, each with the RBF kernel."""
    feature_file: File | None = None
    """Or, with `models`, a text file with one line of numbers for each image of the target, in its order."""
    concepts: dict[str, str] = {}
    """For each common concept of the target: its label in the source, or its model file."""
    size: Count = 4000
    """N."""

    @property
    def enabled(self) -> bool:
        return bool(self.source or self.models)

    @model_validator(mode="after")
    def _one_baseline(self) -> Self:
        if self.enabled and not self.concepts:
            raise ValueError("name the common concepts in `concepts`")
        if self.source and (self.models or self.feature_file or not self.features):
            raise ValueError("`source` goes with `features`, and without `models` or `feature_file`")
        if self.models and len(self.features) + bool(self.feature_file) != 1:
            raise ValueError("`models` needs either `feature_file` or one name in `features`")
        if self.source == self.target:
            raise ValueError("`source` and `target` must be different data sets")
        return self


class Downloads(Section):
    sources: dict[str, Distinct[str]] = {}
    """For an archive, the sources to try in order, in place of the built-in ones."""
    checksums: dict[str, Checksum] = {}
    """For an archive, `sha256:...` or `md5:...` in place of its pin, or an empty string for none."""
    timeout: Positive = 30.0
    """Seconds of silence before a connection is given up."""
    retries: Natural = 3
    """Further tries of a request that fails. Three outlast a minute of throttling."""
    skip_missing: bool = False
    """Download nothing, and leave out what needs a missing archive."""

    @model_validator(mode="after")
    def _known_archives(self) -> Self:
        _check_known("sources", self.sources, ARCHIVES)
        _check_known("checksums", self.checksums, ARCHIVES)
        return self


class Report(Section):
    pictures: bool = False
    """Show photos of your own collections in the figures and the page."""


class Settings(Section):
    results_dir: Folder = "results/paper"
    """Where the results and their intermediates go."""
    data_dir: Folder = "data"
    """Where the raw, downloaded and prepared data live. Studies can share it."""
    datasets: Distinct[str] = Field(default=["nuswide", "mirflickr"], min_length=1)
    """`nuswide`, `mirflickr`, `mirflickr25k`, or names from `collections`."""
    concepts: Distinct[str] = []
    """Run these concepts only. Empty means all."""
    seeds: Distinct[Natural] = Field(default=[0], min_length=1)
    """Each seed repeats the sampling and training. Table III and the figures use the first."""
    relevance: Relevance = Relevance()
    selections: Distinct[str] = Field(default=list(SELECTIONS), min_length=1, examples=list(SELECTIONS))
    """The ways to choose a training set."""
    uniform: Uniform = Uniform()
    gaussian: Gaussian = Gaussian()
    svm: Svm = Svm()
    diagnostics: Diagnostics = Diagnostics()
    controls: bool = True
    """Also train the controls, which tell the effect of weights from that of smaller costs and sets."""
    baselines: Distinct[str] = Field(default=[], examples=BASELINES)
    """Other recipes to compare with the paper's best cell, each with the first seed."""
    refined: bool = False
    """Add the baseline `refined`, and give it a table of its own."""
    plugins: Distinct[File] = []
    """Python files with methods of your own, all of which run."""
    options: Options = {}
    """For a plugin's method or a baseline, values for its keyword-only arguments."""
    sweep: Sweep = {}
    """For the target `sweep`: settings such as `svm.q_pos`, each with a list of values."""
    report: Report = Report()
    nuswide: NusWide = NusWide()
    mirflickr: MirFlickr = MirFlickr()
    mirflickr25k: MirFlickr25k = MirFlickr25k()
    collections: ByName[Collection] = {}
    cross_domain: CrossDomain = CrossDomain()
    downloads: Downloads = Downloads()

    def dataset(self, name: str) -> Dataset:
        """The settings of an official data set or a collection."""
        return getattr(self, name) if name in OFFICIAL else self.collections[name]

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for name in self.collections.keys() & {*OFFICIAL, "brown", "wordnet", "corpus"}:
            raise ValueError(f"collections: the name '{name}' is taken. Choose another")
        known = [*OFFICIAL, *self.collections]
        _check_known("datasets", self.datasets, known)
        for name, official in OFFICIAL.items():
            features = self.dataset(name).features or {}
            stored = [one for one in features if not (official.has_pictures and computed_feature(one))]
            _check_known(
                f"{name}.features", stored, [*official.features, *["siglip2"] * official.has_pictures]
            )
        if self.cross_domain.enabled:
            _check_known("cross_domain.source", filter(None, [self.cross_domain.source]), known)
            _check_known("cross_domain.target", [self.cross_domain.target], self.datasets)
        return self
