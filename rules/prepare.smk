IMAGES = plan.stage(
    "prepare_images",
    "prepare_images:run",
    uses=["dataset.tag_source", "dataset.label_phrases"],
    cost=costs.tags,
)


rule prepare_images:
    """Ids, tags, split and labels, from a collection or the official archives."""
    input:
        IMAGES.reads(downloaded=ARCHIVES.file(part="tags", when="dataset.is_official")),
    output:
        IMAGES.prepared("{dataset}"),
    log:
        IMAGES.log,
    benchmark:
        IMAGES.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **IMAGES.resources,
    params:
        job=IMAGES.job,
    shell:
        RUN


SHARDS = plan.stage(
    "extract_features",
    "extract_features:run",
    uses=["dataset.picture_source", "dataset.model_source", "dataset.computed", "dataset.shard_count"],
    cost=costs.shard,
)


rule extract_features:
    """Features computed from one shard of the pictures."""
    input:
        SHARDS.reads(
            images=IMAGES.file(),
            pictures=ARCHIVES.file(part="pictures", when="dataset.is_official"),
            models=PRETRAINED.file(when="dataset.pretrained"),
        ),
    output:
        SHARDS.prepared("{dataset}-shard{shard}"),
    log:
        SHARDS.log,
    benchmark:
        SHARDS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    threads: SHARDS.threads
    resources:
        **SHARDS.resources,
    params:
        job=SHARDS.job,
    shell:
        RUN


FEATURES = plan.stage(
    "prepare_features",
    "prepare_features:run",
    uses=["dataset.feature_source", "dataset.stored", "dataset.columns_like"],
    cost=costs.features,
)


rule prepare_features:
    """The visual features, checked and in the images' order."""
    input:
        FEATURES.reads(
            images=IMAGES.file(),
            downloaded=ARCHIVES.file(part="features", when="dataset.needs_feature_archive"),
            shards=SHARDS.each(shard="dataset.shards"),
        ),
    output:
        FEATURES.prepared("{dataset}"),
    log:
        FEATURES.log,
    benchmark:
        FEATURES.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **FEATURES.resources,
    params:
        job=FEATURES.job,
    shell:
        RUN


STEMS = plan.stage("stem_tags", "stem_tags:run", cost=costs.tags)


rule stem_tags:
    """Clean and stem the tags."""
    input:
        STEMS.reads(images=IMAGES.file()),
    output:
        STEMS.prepared("{dataset}"),
    log:
        STEMS.log,
    benchmark:
        STEMS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **STEMS.resources,
    params:
        job=STEMS.job,
    shell:
        RUN


CORPUS = plan.stage("build_corpus", "build_corpus:run", uses=["corpus_source"], cost=costs.corpus)


rule build_corpus:
    """The texts that word similarities are counted in: Brown, a text file, or the pool's own tags."""
    input:
        CORPUS.reads(
            downloaded=ARCHIVES.file(dataset="brown", part="tags", when="uses_brown"),
            images=IMAGES.each(dataset="tags_as_corpus"),
            stems=STEMS.each(dataset="tags_as_corpus"),
        ),
    output:
        CORPUS.prepared("{corpus}"),
    log:
        CORPUS.log,
    benchmark:
        CORPUS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **CORPUS.resources,
    params:
        job=CORPUS.job,
    shell:
        RUN


FEATURES_CHECKED = plan.stage(
    "check_features", "check_inputs:features", uses=["feature_sources", "downloads.checksums"]
)


rule check_features:
    """Record the features' files once all are read. Training waits for this, so bad data stops a run early."""
    input:
        FEATURES_CHECKED.reads(
            features=FEATURES.each(dataset="trained"),
            for_table8=FEATURES.each(variant="table8_variants", dataset="datasets"),
        ),
    output:
        FEATURES_CHECKED.results("inputs/features.json"),
    log:
        FEATURES_CHECKED.log,
    priority: EARLY
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=FEATURES_CHECKED.job,
    shell:
        RUN
