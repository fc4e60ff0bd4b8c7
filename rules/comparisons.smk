RECIPES = plan.stage(
    "run_recipe", "run_recipe:run", uses=["recipe", "dataset.terms", "dataset.features"], cost=costs.recipe
)


rule run_recipe:
    """A baseline or a plugin's recipe, from tags to AP."""
    input:
        RECIPES.reads(
            images=IMAGES.file(),
            prepared=FEATURES.file(),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        RECIPES.intermediate("{dataset}-{recipe}-seed{seed}"),
    log:
        RECIPES.log,
    benchmark:
        RECIPES.benchmark
    conda:
        ENVIRONMENT
    threads: RECIPES.threads
    resources:
        **RECIPES.resources,
    params:
        job=RECIPES.job,
    shell:
        RUN


CROSS_DOMAIN = plan.stage(
    "cross_domain",
    "cross_domain:run",
    uses=["dataset.terms", "counterparts", "kernels", "cross_domain.size", "svm.q_pos", "svm.q_neg"],
    cost=costs.recipe,
)


rule cross_domain:
    """The AP of detectors from another domain (Table VIII)."""
    input:
        CROSS_DOMAIN.reads(
            images=IMAGES.file(),
            features=FEATURES.file(),
            source_images=IMAGES.each(dataset="cross_domain.source"),
            source_features=FEATURES.each(dataset="cross_domain.source"),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        CROSS_DOMAIN.intermediate("{dataset}"),
    log:
        CROSS_DOMAIN.log,
    benchmark:
        CROSS_DOMAIN.benchmark
    conda:
        ENVIRONMENT
    threads: CROSS_DOMAIN.threads
    resources:
        **CROSS_DOMAIN.resources,
    params:
        job=CROSS_DOMAIN.job,
    shell:
        RUN
