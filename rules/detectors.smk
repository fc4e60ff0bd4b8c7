rule select:
    """A training set for each concept, with its weights (equations 5 and 6)."""
    input:
        jobs.inputs("select"),
    output:
        f"{WORK}/select/{{job}}.h5",
    log:
        f"{WORK}/logs/select/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("select"),
    shell:
        RUN


rule train:
    """SVM, s-SVM and p-SVM on each feature (equation 1)."""
    input:
        jobs.inputs("train"),
    output:
        f"{WORK}/train/{{job}}.h5",
    log:
        f"{WORK}/logs/train/{{job}}.log",
    conda:
        ENVIRONMENT
    threads: jobs.threads("train")
    resources:
        **jobs.resources("train"),
    shell:
        RUN


rule evaluate:
    """Rank the test images, fuse the features and measure AP."""
    input:
        jobs.inputs("evaluate"),
    output:
        f"{WORK}/evaluate/{{job}}.h5",
    log:
        f"{WORK}/logs/evaluate/{{job}}.log",
    conda:
        ENVIRONMENT
    threads: jobs.threads("evaluate")
    resources:
        **jobs.resources("evaluate"),
    shell:
        RUN


rule cross_domain:
    """The AP of detectors from another domain (Table VIII)."""
    input:
        jobs.inputs("cross_domain"),
    output:
        f"{WORK}/cross_domain/{{job}}.h5",
    log:
        f"{WORK}/logs/cross_domain/{{job}}.log",
    conda:
        ENVIRONMENT
    threads: jobs.threads("cross_domain")
    resources:
        **jobs.resources("cross_domain"),
    shell:
        RUN


rule refined:
    """The AP of the refined recipe, which is not in the paper."""
    input:
        jobs.inputs("refined"),
    output:
        f"{WORK}/refined/{{job}}.h5",
    log:
        f"{WORK}/logs/refined/{{job}}.log",
    conda:
        ENVIRONMENT
    threads: jobs.threads("refined")
    resources:
        **jobs.resources("refined"),
    shell:
        RUN
