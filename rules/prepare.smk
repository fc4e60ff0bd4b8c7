rule prepare_images:
    """Ids, tags, split and labels, from a collection or the official archives."""
    input:
        jobs.inputs("prepare_images"),
    output:
        f"{PREPARED}/prepare_images/{{job}}.h5",
    log:
        f"{PREPARED}/logs/prepare_images/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("prepare_images"),
    shell:
        RUN


rule prepare_features:
    """The visual features, checked and in the images' order."""
    input:
        jobs.inputs("prepare_features"),
    output:
        f"{PREPARED}/prepare_features/{{job}}.h5",
    log:
        f"{PREPARED}/logs/prepare_features/{{job}}.log",
    conda:
        ENVIRONMENT
    threads: jobs.threads("prepare_features")
    resources:
        **jobs.resources("prepare_features"),
    shell:
        RUN


rule stem_tags:
    """Clean and stem the tags."""
    input:
        jobs.inputs("stem_tags"),
    output:
        f"{PREPARED}/stem_tags/{{job}}.h5",
    log:
        f"{PREPARED}/logs/stem_tags/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("stem_tags"),
    shell:
        RUN


rule build_corpus:
    """The texts that word similarities are counted in."""
    input:
        jobs.inputs("build_corpus"),
    output:
        f"{PREPARED}/build_corpus/{{job}}.h5",
    log:
        f"{PREPARED}/logs/build_corpus/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("build_corpus"),
    shell:
        RUN


# check_tags and check_features record the inputs. No training starts before check_features has passed.
for name in jobs.rules("check_"):

    rule:
        name:
            name
        input:
            jobs.inputs(name),
        output:
            jobs.outputs(name),
        log:
            jobs.log(name),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **jobs.resources(name),
        shell:
            RUN
