"""`make bench`: every benchmark, or those named, as in `make bench ARGS="study estimator"`."""

import argparse
import os
import subprocess
import sys

NAMES = (
    "study",
    "comparison",
    "scaling",
    "estimator",
    "accuracy",
    "commands",
    "recipes",
    "features",
    "tagging",
)

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"no benchmark is called {', '.join(unknown)}. The choices are {', '.join(NAMES)}.")

# These pin OpenBLAS to the kernels of an older processor, which would slow the peers too.
environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
for name in names:
    print(f"\n# {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], env=environment, check=True)
