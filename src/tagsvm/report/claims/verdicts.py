"""From the evidence on a claim to its verdicts."""

from typing import Literal, NamedTuple

from tagsvm.report.claims.detectors import DETECTOR_CLAIMS
from tagsvm.report.claims.evidence import Claim, NotTested, Test
from tagsvm.report.claims.tags import TAG_CLAIMS
from tagsvm.report.labels import Labels
from tagsvm.report.records import Records, name_of, origin_of
from tagsvm.report.statistics import FEWEST_CONCEPTS, LEVEL, Estimate, holm, paired

CLAIMS = (*TAG_CLAIMS, *DETECTOR_CLAIMS)

RULE = (
    "A verdict rests on a few comparisons, each of which the claim expects to be positive. A comparison has "
    "one difference for each concept, averaged over any seeds, and gets a two-sided paired t-test with "
    f"Holm's correction. The claim is supported if all are positive with p < {LEVEL}, contradicted if any "
    f"is negative with p < {LEVEL}, and otherwise undecided. It is not tested if its premise fails, or with "
    f"fewer than {FEWEST_CONCEPTS} concepts."
)


class Finding(NamedTuple):
    """One test of a claim on one data set. The estimates' p are corrected."""

    verdict: Literal["supported", "contradicted", "undecided", "not tested"]
    sentence: str
    estimates: dict[str, Estimate]
    remark: str = ""


class Verdicts(NamedTuple):
    """As the paper tests the claim and, if it has a control, controlled."""

    claim: Claim
    published: Finding
    controlled: Finding | None


class Judged(NamedTuple):
    """All the verdicts on one data set."""

    name: str
    origin: str
    verdicts: list[Verdicts]


def _finding(test: Test, records: Records, labels: Labels) -> Finding:
    try:
        evidence = test.gather(records, labels)
    except NotTested as reason:
        return Finding("not tested", str(reason), {})
    corrected = holm([paired(differences) for differences in evidence.comparisons.values()])
    estimates = dict(zip(evidence.comparisons, corrected, strict=True))
    if (concepts := min(one.concepts for one in corrected)) < FEWEST_CONCEPTS:
        return Finding("not tested", f"This needs {FEWEST_CONCEPTS} concepts, and has {concepts}.", estimates)
    signs = {estimate.sign for estimate in corrected}
    finding = Finding("undecided", evidence.sentence, estimates, evidence.remark)
    if -1 in signs:
        return finding._replace(verdict="contradicted")
    return finding._replace(verdict="supported") if signs == {1} and evidence.can_support else finding


def judge(claim: Claim, records: Records, labels: Labels, similarity: str) -> Verdicts:
    """`records` are of one data set, whose scores come from `similarity`."""

    def find(test: Test) -> Finding:
        label = labels.metrics[similarity]
        if claim.uses_similarity and label.added:
            return Finding("not tested", f"The scores come from {label.text}, which the paper lacks.", {})
        return _finding(test, records, labels)

    return Verdicts(claim, find(claim.published), find(claim.controlled) if claim.controlled else None)


def judge_all(records: Records, labels: Labels, similarity: str) -> Judged:
    verdicts = [judge(claim, records, labels, similarity) for claim in CLAIMS]
    return Judged(name_of(records.concepts), origin_of(records.concepts), verdicts)
