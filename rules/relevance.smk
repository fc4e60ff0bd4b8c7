SYNONYMS = plan.stage("expand_terms", "expand_terms:run", uses=["wordnet", "dataset.terms"])


rule expand_terms:
    """Each concept's WordNet synonyms (Table I)."""
    input:
        SYNONYMS.reads(downloaded=ARCHIVES.file(dataset="wordnet", part="tags")),
    output:
        SYNONYMS.intermediate("{dataset}"),
    log:
        SYNONYMS.log,
    benchmark:
        SYNONYMS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **SYNONYMS.resources,
    params:
        job=SYNONYMS.job,
    shell:
        RUN


RELEVANCE = plan.stage("score_tags", "score_tags:run", uses=["dataset.terms", "scorer"], cost=costs.tags)


rule score_tags:
    """Each pool image's relevance to each concept (equation 17)."""
    input:
        RELEVANCE.reads(
            images=IMAGES.file(),
            stems=STEMS.file(),
            corpus=CORPUS.each(corpus="corpus_name"),
            synonyms=SYNONYMS.file(when="relevance.wordnet"),
        ),
    output:
        RELEVANCE.intermediate("{dataset}"),
    log:
        RELEVANCE.log,
    benchmark:
        RELEVANCE.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **RELEVANCE.resources,
    params:
        job=RELEVANCE.job,
    shell:
        RUN


TAG_RANKINGS = plan.stage("rank_tags", "rank_tags:run", uses=["dataset.terms", "scorers"], cost=costs.tags)


rule rank_tags:
    """The AP of the tags alone, by each similarity (Table II)."""
    input:
        TAG_RANKINGS.reads(
            images=IMAGES.file(),
            stems=STEMS.file(),
            corpus=CORPUS.each(corpus="corpus_name"),
            synonyms=SYNONYMS.file(when="relevance.wordnet"),
        ),
    output:
        TAG_RANKINGS.intermediate("{dataset}"),
    log:
        TAG_RANKINGS.log,
    benchmark:
        TAG_RANKINGS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **TAG_RANKINGS.resources,
    params:
        job=TAG_RANKINGS.job,
    shell:
        RUN


TAGS_CHECKED = plan.stage("check_tags", "check_inputs:tags", uses=["tag_sources", "downloads.checksums"])


rule check_tags:
    """Record the files that the tag experiments have read."""
    input:
        TAGS_CHECKED.reads(rankings=TAG_RANKINGS.each(dataset="datasets")),
    output:
        TAGS_CHECKED.results("inputs/tags.json"),
    log:
        TAGS_CHECKED.log,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=TAGS_CHECKED.job,
    shell:
        RUN
