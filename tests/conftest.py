import os
import signal
from pathlib import Path

# The package's sources run on the checkout's build.
os.environ.setdefault("RLSTAB_LIBRARY", str(Path(__file__).parents[1] / "build/librlstab.so"))

# A background job ignores Ctrl-C, and so would its children: the tests that send one would hang.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
