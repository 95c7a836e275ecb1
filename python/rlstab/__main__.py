"""The `rlstab` command of an installed package: it becomes the program that came with it."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).with_name("bin") / "rlstab", ["rlstab", *sys.argv[1:]])


if __name__ == "__main__":
    main()
