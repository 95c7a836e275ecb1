"""Times rlstab beside the baselines, in processor time on one core."""

import argparse
import importlib
import os
import platform
import re
import secrets
from pathlib import Path

JOBS = sorted(path.stem for path in (Path(__file__).parent / "jobs").glob("[a-z]*.py"))


def use_one_core() -> None:
    """Takes effect only before NumPy is imported."""
    for library in ("OPENBLAS", "OMP", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for slows_numpy in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(slows_numpy, None)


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
    print(f"{processor_name()}, one core, seed {arguments.seed}")
    for name in arguments.jobs or JOBS:
        job = importlib.import_module(f"jobs.{name}")
        print(f"\n{name}: {job.__doc__}")
        print(f"{'':40}{'baseline':>10}{'rlstab':>10}{'ratio':>8}  target")
        for comparison in job.compare(arguments.seed):
            print(comparison, flush=True)


if __name__ == "__main__":
    main()
