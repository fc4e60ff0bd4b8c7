rule fit_distributions:
    """Probabilities, threshold and labels (equations 3, 4 and 7)."""
    input:
        jobs.inputs("fit_distributions"),
    output:
        f"{WORK}/fit_distributions/{{job}}.h5",
    log:
        f"{WORK}/logs/fit_distributions/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("fit_distributions"),
    shell:
        RUN


rule diagnose:
    """The fits and λ against the true labels (Table III)."""
    input:
        jobs.inputs("diagnose"),
    output:
        f"{WORK}/diagnose/{{job}}.h5",
    log:
        f"{WORK}/logs/diagnose/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("diagnose"),
    shell:
        RUN
