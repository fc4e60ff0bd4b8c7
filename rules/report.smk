report: "../workflow/report/study.rst"


SETTINGS = plan.stage("write_settings", "write_settings:run", uses=["full_settings"])


rule write_settings:
    """The full settings, which every target writes."""
    input:
        SETTINGS.reads(),
    output:
        SETTINGS.results("run_settings.yaml"),
    log:
        SETTINGS.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=SETTINGS.job,
    shell:
        RUN


FIGURES = plan.stage("write_figures", "figures:run", uses=["shown_pictures", "methods.labels", "contents"])


rule write_figures:
    """Each figure as PDF and PNG."""
    input:
        FIGURES.reads(
            images=IMAGES.each(dataset="datasets"),
            rankings=TAG_RANKINGS.each(dataset="datasets"),
            diagnostics=DIAGNOSTICS.each(dataset="datasets", seed="first_seed"),
            training_sets=TRAINING_SETS.each(
                dataset="trained", n="smallest_n", seed="first_seed", selection="methods.selections"
            ),
            evaluations=EVALUATIONS.each(**EVERY_CELL),
            recipes=RECIPES.each(**EVERY_RECIPE),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(FIGURES.results(*outputs.figure_files(CONTENTS))),
    log:
        FIGURES.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=FIGURES.job,
    shell:
        RUN


REPORT = plan.stage(
    "write_report",
    "write_report:run",
    uses=["methods.labels", "contents", "relevance.similarity", "run_facts"],
    from_plan=["folders", "benchmarks", "libraries", "stale_lists"],
)


rule write_report:
    """The page, the summary and the verdicts on the paper's claims."""
    input:
        REPORT.reads(
            images=IMAGES.each(dataset="datasets"),
            rankings=TAG_RANKINGS.each(dataset="datasets"),
            diagnostics=DIAGNOSTICS.each(dataset="datasets", seed="first_seed"),
            evaluations=EVALUATIONS.each(**EVERY_CELL),
            recipes=RECIPES.each(**EVERY_RECIPE),
            cross_evaluations=EVALUATIONS.each(
                **IN_TABLE8, n="dataset.sizes", seed="seeds", kernel="svm.kernels"
            ),
            cross_baseline=CROSS_DOMAIN.each(**IN_TABLE8),
            tag_inputs=TAGS_CHECKED.file(),
            feature_inputs=FEATURES_CHECKED.file(),
            tag_tables=TAG_TABLES.file(when="datasets"),
            map_tables=MAP_TABLES.each(table="map_tables"),
            table8=TABLE8.file(when="table8_variants"),
            figures=FIGURES.file(),
        ),
    output:
        shown(REPORT.results(*outputs.report_files(CONTENTS))),
    log:
        REPORT.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=REPORT.job,
    shell:
        RUN
