# Any scheduler with a submit command. docs/cluster.md has the commands for PBS Pro and LSF.

# Add your account and partition here, or put in another scheduler's command. It must print the job's id.
# Memory is in MB and time in minutes; a retry doubles both.
cluster-generic-submit-cmd: >-
  sbatch --parsable --job-name={rule} --output=.snakemake/tagsvm/job-%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}

# These two are in bin/, and know SLURM, PBS Pro and LSF.
cluster-generic-status-cmd: tagsvm-job-status
cluster-generic-cancel-cmd: tagsvm-job-cancel

executor: cluster-generic
jobs: 100
local-cores: 2
retries: 2
latency-wait: 60
max-status-checks-per-second: 5
show-failed-logs: true
