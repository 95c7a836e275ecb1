"""Takes each test out of the checker in turn, and requires that a test of ours then fails.

    python scripts/mutants.py [FILE ...]    by default, every file of src/proof

It builds one copy of the project in which the environment names the `require` to skip.
"""

import os
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
SWITCH = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static inline bool is_taken_out(const char *site) {
    const char *test = getenv("PYTEST_CURRENT_TEST");
    FILE *log = fopen(getenv("MUTANT_LOG"), "a");
    fprintf(log, "%s %s\n", site, test);
    fclose(log);
    return strcmp(site, getenv("MUTANT")) == 0;
}
#define require_at(site, p, holds, ...) require(p, (holds) || is_taken_out(site), __VA_ARGS__)
"""


def build_with_switches(copy: Path) -> list[str]:
    for part in ("cli", "cmake", "examples", "include", "src"):
        shutil.copytree(ROOT / part, copy / part)
    shutil.copy(ROOT / "CMakeLists.txt", copy)
    sites = []
    for path in sorted((copy / "src/proof").glob("*.c")):
        lines = path.read_text().splitlines(keepends=True)
        for index, line in enumerate(lines):
            site = f"{path.name}:{index + 1}"
            lines[index], count = re.subn(r"\brequire\(", f'require_at("{site}", ', line)
            sites += [site] * count
        path.write_text("".join(lines))
    with (copy / "src/proof/evidence.h").open("a") as header:
        header.write(SWITCH)
    for command in (["-B", "build"], ["--build", "build", "--target", "cli", "-j", "2"]):
        subprocess.run(["cmake", *command], cwd=copy, check=True, stdout=subprocess.DEVNULL)
    return sites


def tests_pass(copy: Path, mutant: str, tests: list[str]) -> bool:
    switches = {"RLSTAB": copy / "build/rlstab", "MUTANT": mutant, "MUTANT_LOG": copy / "log"}
    environment = os.environ | {name: str(value) for name, value in switches.items()}
    command = [sys.executable, "-m", "pytest", "-q", "-x", *tests]
    return not subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, check=False
    ).returncode


def main(files: list[str]) -> int:
    with TemporaryDirectory() as directory:
        copy = Path(directory)
        names = {Path(file).name for file in files}
        sites = [s for s in build_with_switches(copy) if not names or s.split(":")[0] in names]
        if not tests_pass(copy, "none", [str(p) for p in ROOT.glob("tests/cli/test_verify*.py")]):
            sys.exit("the tests fail with the whole checker")
        reaching = defaultdict(set)
        for line in (copy / "log").read_text().splitlines():
            site, test = line.rsplit(" ", 1)[0].split(" ", 1)
            reaching[site].add(test)
        unneeded = [s for s in sites if not reaching[s] or tests_pass(copy, s, sorted(reaching[s]))]
    for site in unneeded:
        print(f"src/proof/{site}: no test fails without this")
    print(f"{len(sites) - len(unneeded)} of {len(sites)} tests of the checker are needed")
    return bool(unneeded)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
