# download_tags and download_features stay on a cluster's login node, which has the network.
for name in jobs.rules("download_"):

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
