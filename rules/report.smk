report: "../workflow/report/study.rst"


# What `snakemake --report` shows, by suffix: its category and caption.
SHOWN = {
    ".html": ("Report", "../workflow/report/page.rst"),
    ".csv": ("Tables", "../workflow/report/table.rst"),
    ".png": ("Figures", "../workflow/report/figure.rst"),
}

# The results under fixed names. Each is one job with a rule of its own.
for name in jobs.rules("collect_") + jobs.rules("write_"):

    rule:
        name:
            name
        input:
            jobs.inputs(name),
        output:
            [
                (
                    report(path, category=SHOWN[suffix][0], caption=SHOWN[suffix][1])
                    if suffix in SHOWN
                    else path
                )
                for path, suffix in ((path, Path(path).suffix) for path in jobs.outputs(name))
            ],
        log:
            jobs.log(name),
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            **jobs.resources(name),
        shell:
            RUN
