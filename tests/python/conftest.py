"""The package's sources, on the checkout's build."""

import os
from pathlib import Path

os.environ.setdefault("RLSTAB_LIBRARY", str(Path(__file__).parents[2] / "build/librlstab.so"))
