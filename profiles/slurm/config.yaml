# uv run --extra slurm snakemake --profile profiles/slurm --configfile config/full.yaml
executor: slurm
jobs: 200
retries: 2 # each with twice the memory and run time; finished trials are kept
latency-wait: 60
config:
  - batch_seconds=900 # long enough to be worth a place in the queue
  - memory_gb=64 # of the largest node
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# squeue works with or without Slurm's accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
