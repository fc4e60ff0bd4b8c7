# The results under fixed names. Each is one job with a rule of its own.
for name in jobs.rules("collect_") + jobs.rules("write_"):

    rule:
        name:
            name
        input:
            jobs.inputs(name),
        output:
            jobs.outputs(name),
        log:
            jobs.log(name),
        conda:
            ENVIRONMENT
        localrule: True
        resources:
            **jobs.resources(name),
        shell:
            RUN
