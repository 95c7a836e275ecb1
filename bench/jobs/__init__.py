"""Each module is a job of `make bench`: `compare(seed)` yields its rows, and its docstring
is printed as their method."""
