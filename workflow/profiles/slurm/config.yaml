# SLURM, through Snakemake's own plugin. See docs/cluster.md.

default-resources:
  # Uncomment what your cluster asks for. Otherwise your default account and partition are used.
  # slurm_account: my_account
  # slurm_partition: my_partition

# The rules give each job's threads, memory and time. A retry doubles the last two.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
show-failed-logs: true
# On sbatch's command line, the shell would read paths and --config values a second time.
slurm-pass-command-as-script: true
slurm-init-seconds-before-status-checks: 10
