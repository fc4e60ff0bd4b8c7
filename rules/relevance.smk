rule expand_terms:
    """Each concept's WordNet synonyms (Table I)."""
    input:
        jobs.inputs("expand_terms"),
    output:
        f"{WORK}/expand_terms/{{job}}.h5",
    log:
        f"{WORK}/logs/expand_terms/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("expand_terms"),
    shell:
        RUN


rule score_tags:
    """Each pool image's relevance to each concept (equation 17)."""
    input:
        jobs.inputs("score_tags"),
    output:
        f"{WORK}/score_tags/{{job}}.h5",
    log:
        f"{WORK}/logs/score_tags/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("score_tags"),
    shell:
        RUN


rule rank_tags:
    """The AP of the tags alone, by each similarity (Table II)."""
    input:
        jobs.inputs("rank_tags"),
    output:
        f"{WORK}/rank_tags/{{job}}.h5",
    log:
        f"{WORK}/logs/rank_tags/{{job}}.log",
    conda:
        ENVIRONMENT
    resources:
        **jobs.resources("rank_tags"),
    shell:
        RUN
