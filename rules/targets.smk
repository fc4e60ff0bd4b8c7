# What `snakemake NAME` can make. Each target also writes the settings.
# `only` asks for those jobs of some stages that the whole study needs.

TAG_RESULTS = [TAG_TABLES.file(when="datasets"), TAGS_CHECKED.file()]
TABLES = [
    MAP_TABLES.each(table="map_tables"),
    TABLE8.file(when="table8_variants"),
    REFINED_TABLE.file(when="has_refined_table"),
]
EVERYTHING = [*TAG_RESULTS, *TABLES, AP.file(), REPORT.file()]


rule download:
    """The official archives, WordNet, Brown and pretrained models, as far as the study needs them."""
    input:
        target("download", only=[ARCHIVES, PRETRAINED]),


rule prepare:
    """Tags, stems, labels, features and corpus."""
    input:
        target("prepare", only=[IMAGES, FEATURES, STEMS, CORPUS]),


rule relevance:
    """The relevance scores."""
    input:
        target("relevance", only=[RELEVANCE]),


rule distributions:
    """Probabilities, thresholds and labels."""
    input:
        target("distributions", only=[CALIBRATIONS]),


rule training_sets:
    """The training sets."""
    input:
        target("training_sets", only=[TRAINING_SETS]),


rule models:
    """The SVMs."""
    input:
        target("models", only=[MODELS, EQUAL_MODELS]),


rule tags:
    """The tag experiments, which need no features."""
    input:
        target("tags", *TAG_RESULTS),


rule ap:
    """ap.csv, and the controls' and baselines' records."""
    input:
        target("ap", AP.file()),


rule tables:
    """The paper's tables."""
    input:
        target("tables", *TAG_RESULTS, *TABLES),


rule figures:
    """The figures."""
    input:
        target("figures", FIGURES.file()),


rule report:
    """The page."""
    input:
        target("report", *EVERYTHING),


rule sweep:
    """The grid of the setting `sweep`."""
    input:
        target("sweep", SWEEP.file()),


rule sensitivity:
    """The paper's open choices, each changed alone."""
    input:
        target("sensitivity", SENSITIVITY.file()),


# table1 to table8: each of the paper's tables by itself, if the study has it.
PAPER_TABLES = {
    **dict.fromkeys(["table1", "table2", "table3"], TAG_RESULTS),
    **{name: [MAP_TABLES.file(table=name)] for name in plan.study.map_tables},
    "table8": [TABLE8.file(when="table8_variants")],
}
for name in (f"table{number}" for number in range(1, 9)):

    rule:
        name:
            name
        input:
            target(name, *PAPER_TABLES.get(name, [])),


PRUNE = plan.stage("prune", "prune:work", from_plan=["folders", "digests_in_use"])


rule prune:
    """Delete this study's outdated intermediates."""
    log:
        PRUNE.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=PRUNE.job,
    shell:
        RUN


PRUNE_PREPARED = plan.stage("prune_prepared", "prune:prepared", from_plan=["folders", "digests_in_use"])


rule prune_prepared:
    """Delete the prepared data that this study does not use."""
    log:
        PRUNE_PREPARED.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=PRUNE_PREPARED.job,
    shell:
        RUN
