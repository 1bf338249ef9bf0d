rule draw_figures:
    input:
        rules.write_tables.output,
        sorted((PACKAGE / "plots").glob("*.py")),
    output:
        report(
            directory(f"{FIGURES}/{{folder}}"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="Figures",
            subcategory="{folder}",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{RESULTS}/logs/figures-{{folder}}.log",
    conda:
        ENVIRONMENT
    resources:
        host_cpus=1,
        mem_mb=summary_mb,
        runtime=summary_minutes,
    params:
        python=PYTHON,
        study=STUDY.name,
        captions=CAPTIONS,
    shell:
        "{params.python:q} -m pecok_sbm.plots.draw {params.study:q} {wildcards.folder:q} 2>&1 | tee {log:q}"
