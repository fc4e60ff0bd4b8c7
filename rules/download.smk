ARCHIVES = plan.stage(
    "download_archives", "download:archives", uses=["archives"], from_plan=["downloads"], code_decides=False
)


rule download_archives:
    """One part of an official data set, or WordNet or Brown. Local, since nodes may lack the network."""
    output:
        ARCHIVES.prepared("{dataset}-{part}", ".ready"),
    log:
        ARCHIVES.log,
    priority: EARLY
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=ARCHIVES.job,
    shell:
        RUN


PRETRAINED = plan.stage("download_models", "download:models", uses=["dataset.pretrained"], code_decides=False)


rule download_models:
    """The pretrained models that a data set's features are computed with."""
    output:
        PRETRAINED.prepared("{dataset}", ".ready"),
    log:
        PRETRAINED.log,
    priority: EARLY
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=PRETRAINED.job,
    shell:
        RUN
