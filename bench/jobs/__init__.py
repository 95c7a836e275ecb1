"""Each module is a job of `make bench`: `compare(seed)` yields its comparisons."""
