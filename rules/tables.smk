TAG_TABLES = plan.stage("write_tag_tables", "tables:tags", uses=["methods.labels", "reproduced_tags"])


rule write_tag_tables:
    """The tag experiments' records, and Tables I to III."""
    input:
        TAG_TABLES.reads(
            rankings=TAG_RANKINGS.each(dataset="datasets"),
            diagnostics=DIAGNOSTICS.each(dataset="datasets", seed="first_seed"),
        ),
    output:
        shown(
            TAG_TABLES.results(
                "work/tables/tags.json", "tag_ap.csv", "concepts.csv", *table_files(*outputs.TAG_TABLES)
            )
        ),
    log:
        TAG_TABLES.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=TAG_TABLES.job,
    shell:
        RUN


AP = plan.stage("write_ap", "write_ap:run", uses=["added_recipes", "all_terms"], from_plan=["folders"])


rule write_ap:
    """The AP of every detector, control, single feature and baseline."""
    input:
        AP.reads(
            evaluations=EVALUATIONS.each(**EVERY_CELL),
            recipes=RECIPES.each(**EVERY_RECIPE),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(AP.results("ap.csv", *FURTHER_RECORDS, "work/models.json")),
    log:
        AP.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=AP.job,
    shell:
        RUN


MAP_TABLES = plan.stage(
    "write_map_table", "tables:detectors", uses=["methods.labels", "reproduced_detectors"]
)


rule write_map_table:
    """One of Tables IV to VII, or their like for another data set or N."""
    input:
        MAP_TABLES.reads(
            evaluations=EVALUATIONS.each(dataset="dataset.name", n="n", seed="seeds", kernel="svm.kernels"),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(MAP_TABLES.results("work/tables/{table}.json", *table_files("{table}"), label="{table}")),
    log:
        MAP_TABLES.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=MAP_TABLES.job,
    shell:
        RUN


TABLE8 = plan.stage(
    "write_table8",
    "tables:cross_domain",
    uses=["cross_domain.source", "methods.labels", "reproduced_detectors"],
)


rule write_table8:
    """Tag-trained detectors beside those from another domain."""
    input:
        TABLE8.reads(
            evaluations=EVALUATIONS.each(**IN_TABLE8, n="dataset.sizes", seed="seeds", kernel="svm.kernels"),
            baseline=CROSS_DOMAIN.each(**IN_TABLE8),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(TABLE8.results("work/tables/table8.json", *table_files("table8"))),
    log:
        TABLE8.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=TABLE8.job,
    shell:
        RUN


REFINED_TABLE = plan.stage("write_refined", "tables:refined", uses=["methods.labels"])


rule write_refined:
    """The refined recipe beside the paper's best cell."""
    input:
        REFINED_TABLE.reads(
            recipes=RECIPES.each(**EVERY_RECIPE),
            evaluations=EVALUATIONS.each(**EVERY_CELL),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(REFINED_TABLE.results(*table_files("refined"))),
    log:
        REFINED_TABLE.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=REFINED_TABLE.job,
    shell:
        RUN
