"""Times rlstab beside the baselines, in processor time on one core, as a Markdown table."""

import argparse
import importlib
import os
import platform
import re
import secrets
import sys
import textwrap
import warnings
from pathlib import Path

from timing import HEADER

ROOT = Path(__file__).resolve().parent.parent
JOBS = sorted(path.stem for path in (ROOT / "bench/jobs").glob("[a-z]*.py"))


def use_one_core() -> None:
    """Takes effect only before NumPy is imported."""
    for library in ("OPENBLAS", "OMP", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for slows_numpy in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(slows_numpy, None)
    # The clock lags behind a thread on another core, such as the one in which the package works.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def use_this_checkout() -> None:
    sys.path.append(str(ROOT / "python"))
    os.environ["RLSTAB_LIBRARY"] = str(ROOT / "build/librlstab.so")


def processor_name() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.processor() or platform.machine()


def seed(text: str) -> int:
    return secrets.randbelow(10**9) if text == "fresh" else int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--seed", type=seed, default=0, help="of the models: a number, or 'fresh'")
    arguments = parser.parse_args()
    if unknown := set(arguments.jobs) - set(JOBS):
        parser.error(f"unknown job {min(unknown)}: the jobs are {', '.join(JOBS)}")

    use_one_core()
    use_this_checkout()
    warnings.filterwarnings("ignore", "Solution may be inaccurate")  # CVXPY's, amid the table
    names = arguments.jobs or JOBS
    jobs = [importlib.import_module(f"jobs.{name}") for name in names]
    print(f"Processor times on one core ({processor_name()}), with seed {arguments.seed}.\n")
    print(HEADER)
    for name, job in zip(names, jobs):
        print(f"| **{name}** | | | | |")
        for row in job.compare(arguments.seed):
            print(row, flush=True)
    print()
    for name, job in zip(names, jobs):
        method = f"- **{name}**: {' '.join(str(job.__doc__).split())}"
        print(textwrap.fill(method, 100, subsequent_indent="  ", break_on_hyphens=False))


if __name__ == "__main__":
    main()
