# ap.csv, tag_ap.csv and concepts.csv.
for name in jobs.rules("collect_"):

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
