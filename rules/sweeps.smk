SWEEP = plan.stage("write_sweep", "sweeps:sweep", uses=["swept_similarities", "swept_labels"])


rule write_sweep:
    """The results at each point of the grid in the setting `sweep`. Jobs that do not change are shared."""
    input:
        SWEEP.reads(
            rankings=TAG_RANKINGS.each(variant="sweep_variants", dataset="datasets"),
            diagnostics=DIAGNOSTICS.each(variant="sweep_variants", dataset="datasets", seed="first_seed"),
            evaluations=EVALUATIONS.each(variant="sweep_variants", **EVERY_CELL),
            recipes=RECIPES.each(
                variant="sweep_variants", dataset="trained", recipe="swept_recipes", seed="recipe_seeds"
            ),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(SWEEP.results("sweep.csv", *outputs.SWEEP_FILES)),
    log:
        SWEEP.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=SWEEP.job,
    shell:
        RUN


SENSITIVITY = plan.stage(
    "write_sensitivity", "sweeps:sensitivity", uses=["relevance.similarity", "methods.labels"]
)


rule write_sensitivity:
    """The built-in sweep: each choice that the paper leaves open, changed alone."""
    input:
        SENSITIVITY.reads(
            rankings=TAG_RANKINGS.each(variant="sensitivity_variants", dataset="datasets"),
            diagnostics=DIAGNOSTICS.each(
                variant="sensitivity_variants", dataset="datasets", seed="first_seed"
            ),
            evaluations=EVALUATIONS.each(variant="sensitivity_variants", **EVERY_CELL | {"n": "smallest_n"}),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        shown(SENSITIVITY.results(*table_files(*outputs.SENSITIVITY_TABLES))),
    log:
        SENSITIVITY.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=SENSITIVITY.job,
    shell:
        RUN
