# Snakemake finds this beside the Snakefile, and adds it to every command and profile.

# An output's name holds a digest of all that decides it, so Snakemake need not compare runs.
rerun-triggers: [mtime]
# Outputs appear whole or not at all. Those that exist are complete, and may be another study's.
ignore-incomplete: true
keep-incomplete: true
# A job that a dead run left in the queue stops by itself, so it is submitted again and not waited for.
rerun-incomplete: true
# A run holds a lock of its own, which ends with it. Snakemake's would outlive a kill.
nolock: true
# The default starts a solver for each choice of jobs, which takes longer than many of ours.
scheduler: greedy
