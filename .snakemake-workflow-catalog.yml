usage:
  mandatory-flags:
    desc: >-
      Jobs run in Snakemake's own environment. Create it from environment.yml, or start Snakemake
      with `uv run`.
  software-stack-deployment:
    conda: false
    singularity: false
    singularity+conda: false
  report: true
