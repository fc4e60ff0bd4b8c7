TRAINING_SETS = plan.stage("select", "select:run", uses=["selection", "weightings"], cost=costs.scores)


rule select:
    """A training set for each concept, with its weights (equations 5 and 6)."""
    input:
        TRAINING_SETS.reads(
            images=IMAGES.file(),
            calibration=CALIBRATIONS.file(),
        ),
    output:
        TRAINING_SETS.intermediate("{dataset}-{selection}-n{n}-seed{seed}"),
    log:
        TRAINING_SETS.log,
    benchmark:
        TRAINING_SETS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **TRAINING_SETS.resources,
    params:
        job=TRAINING_SETS.job,
    shell:
        RUN


MODELS = plan.stage(
    "train", "train:run", uses=["kernels", "svm.q_pos", "svm.q_neg", "controls"], cost=costs.training
)


rule train:
    """SVM, s-SVM, p-SVM and their controls on each feature (equation 1)."""
    input:
        MODELS.reads(
            images=IMAGES.file(),
            features=FEATURES.file(),
            training_sets=TRAINING_SETS.file(),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        MODELS.intermediate("{dataset}-{selection}-n{n}-seed{seed}-{kernel}"),
    log:
        MODELS.log,
    benchmark:
        MODELS.benchmark
    conda:
        ENVIRONMENT
    threads: MODELS.threads
    resources:
        **MODELS.resources,
    params:
        job=MODELS.job,
    shell:
        RUN


EQUAL_SETS = plan.stage("cut_to_equal_sizes", "cut_to_equal_sizes:run")


rule cut_to_equal_sizes:
    """A control: the selections' training sets, cut to the size of the smallest."""
    input:
        EQUAL_SETS.reads(training_sets=TRAINING_SETS.each(selection="selections_to_cut")),
    output:
        EQUAL_SETS.intermediate("{dataset}-n{n}-seed{seed}"),
    log:
        EQUAL_SETS.log,
    benchmark:
        EQUAL_SETS.benchmark
    priority: EARLY
    conda:
        ENVIRONMENT
    resources:
        **EQUAL_SETS.resources,
    params:
        job=EQUAL_SETS.job,
    shell:
        RUN


EQUAL_MODELS = plan.stage(
    "train_equal_sizes",
    "train:run",
    uses=["kernels", "svm.q_pos", "svm.q_neg", "controls"],
    cost=costs.training,
)


rule train_equal_sizes:
    """The SVMs of that control."""
    input:
        EQUAL_MODELS.reads(
            images=IMAGES.file(),
            features=FEATURES.file(),
            training_sets=EQUAL_SETS.file(),
            checked=FEATURES_CHECKED.finished(),
        ),
    output:
        EQUAL_MODELS.intermediate("{dataset}-n{n}-seed{seed}-{kernel}"),
    log:
        EQUAL_MODELS.log,
    benchmark:
        EQUAL_MODELS.benchmark
    conda:
        ENVIRONMENT
    threads: EQUAL_MODELS.threads
    resources:
        **EQUAL_MODELS.resources,
    params:
        job=EQUAL_MODELS.job,
    shell:
        RUN


EVALUATIONS = plan.stage("evaluate", "evaluate:run", cost=costs.evaluation)


rule evaluate:
    """Rank the test images, fuse the features and measure AP."""
    input:
        EVALUATIONS.reads(
            images=IMAGES.file(),
            features=FEATURES.file(),
            training_sets=TRAINING_SETS.each(selection="methods.selections"),
            models=MODELS.each(selection="methods.selections"),
            equal_sets=EQUAL_SETS.file(when="selections_to_cut"),
            equal_models=EQUAL_MODELS.file(when="selections_to_cut"),
        ),
    output:
        EVALUATIONS.intermediate("{dataset}-n{n}-seed{seed}-{kernel}"),
    log:
        EVALUATIONS.log,
    benchmark:
        EVALUATIONS.benchmark
    conda:
        ENVIRONMENT
    threads: EVALUATIONS.threads
    resources:
        **EVALUATIONS.resources,
    params:
        job=EVALUATIONS.job,
    shell:
        RUN
