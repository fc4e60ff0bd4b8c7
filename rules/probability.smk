CALIBRATIONS = plan.stage("fit_distributions", "fit_distributions:run", cost=costs.scores)


rule fit_distributions:
    """Probabilities, threshold and labels (equations 3, 4 and 7)."""
    input:
        CALIBRATIONS.reads(relevance=RELEVANCE.file()),
    output:
        CALIBRATIONS.intermediate("{dataset}-seed{seed}"),
    log:
        CALIBRATIONS.log,
    benchmark:
        CALIBRATIONS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **CALIBRATIONS.resources,
    params:
        job=CALIBRATIONS.job,
    shell:
        RUN


DIAGNOSTICS = plan.stage(
    "diagnose",
    "diagnose:run",
    uses=[
        "dataset.terms",
        "diagnostics.histogram_bins",
        "diagnostics.lambda_values",
        "diagnostics.lambda_span",
    ],
    cost=costs.scores,
)


rule diagnose:
    """The fits and λ against the true labels (Table III)."""
    input:
        DIAGNOSTICS.reads(
            images=IMAGES.file(),
            relevance=RELEVANCE.file(),
            calibration=CALIBRATIONS.file(),
        ),
    output:
        DIAGNOSTICS.intermediate("{dataset}-seed{seed}"),
    log:
        DIAGNOSTICS.log,
    benchmark:
        DIAGNOSTICS.benchmark
    conda:
        ENVIRONMENT
    resources:
        **DIAGNOSTICS.resources,
    params:
        job=DIAGNOSTICS.job,
    shell:
        RUN
