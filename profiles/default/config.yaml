# Snakemake applies this to every run, on a cluster too.
scheduler: greedy
keep-going: true
rerun-incomplete: true
# What is stale is decided from hashes of the config and the code, not from .snakemake/.
rerun-triggers: [mtime]
quiet: [rules, host]
