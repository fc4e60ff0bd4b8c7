# The downloads, each stage and each table: see docs/reruns.md.
for name in sorted(jobs.plan.targets.keys() - {"all"}):

    rule:
        name:
            name
        input:
            jobs.target(name),


# prune frees this study's outdated intermediates; prune_prepared, the prepared data that it does not use.
for name, folder in {"prune": WORK, "prune_prepared": PREPARED}.items():

    rule:
        name:
            name
        log:
            f"{WORK}/logs/{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            folder=folder,
        shell:
            PRUNE
