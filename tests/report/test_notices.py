from tagsvm.report.page.run import Run, dataset_notice
from tests.report import made_up

RUN = Run("", "", "", datasets={"mine": {"pool": 200, "test": 100, "features": ["colour"]}})


def test_the_top_of_the_page_counts_the_concepts_that_were_never_trained():
    ap = made_up.aps()
    assert "could be trained" not in dataset_notice("mine", made_up.records(ap=ap), RUN).text
    ap.loc[ap["concept"].isin(["c0", "c1"]), "flags"] = "any_term few_matches"
    ap.loc[(ap["concept"] == "c2") & (ap["selection"] == "uniform"), "flags"] = "one_class"
    ap.loc[ap["concept"] == "c3", "flags"] = "any_term"
    notice = dataset_notice("mine", made_up.records(ap=ap), RUN)
    assert "No detector could be trained for 2 concepts." in notice.text
