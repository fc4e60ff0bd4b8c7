# Sets $scheduler and defines job_id, for the two commands beside this file.

# SLURM comes first because it often brings imitations of the others' commands.
if command -v squeue >/dev/null; then
  scheduler=slurm
elif command -v bjobs >/dev/null; then
  scheduler=lsf
elif command -v pbsnodes >/dev/null; then
  scheduler=pbs
else
  echo "Found neither SLURM, LSF nor PBS Pro. Name your scheduler's status and cancel commands in the profile." >&2
  exit 1
fi

# From "12;cluster", "12.server" or "Job <12> is submitted to queue <short>."
job_id() {
  echo "$1" | sed 's/^[^0-9]*//; s/[;> ].*//'
}
