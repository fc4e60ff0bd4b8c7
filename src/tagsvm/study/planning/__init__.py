"""From settings to the jobs that Snakemake schedules."""
