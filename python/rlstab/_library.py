"""The C library through ctypes: one call at a time, which Ctrl-C can stop."""

import _thread
import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

Progress = Callable[[str, float], object]


class Error(Exception):
    """Carries the library's message."""


class InputError(Error, ValueError):
    """A model, a file or an option is malformed, or past a limit."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class OutOfMemory(Error, MemoryError):
    """The library could not take the memory that it needs."""


class NumericalError(Error, ArithmeticError):
    """Double precision does not suffice."""


# In the order of rlstab_status, from 1.
_ERRORS = (InputError, InputError, OutOfMemory, FileError, Error, NumericalError)


class ArrayView(ctypes.Structure):
    _fields_ = (("key", c_char_p), ("data", c_void_p), ("rank", c_size_t), ("shape", c_size_t * 3))


class _Option(ctypes.Structure):
    _fields_ = tuple((name, c_char_p) for name in ("name", "argument", "commands", "help"))


_REPORT = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_double)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "context_new": (c_void_p,),
    "context_free": (None, c_void_p),
    "message": (c_char_p, c_void_p),
    "on_progress": (None, c_void_p, _REPORT, c_void_p),
    "cancel": (None, c_void_p),
    "model_free": (None, c_void_p),
    "result_free": (None, c_void_p),
    "option_at": (POINTER(_Option), c_size_t),
    "kind_of": (c_int, c_void_p),
    "get": (c_void_p, c_void_p, c_char_p),
    "count": (c_size_t, c_void_p),
    "item": (c_void_p, c_void_p, c_size_t),
    "key": (c_char_p, c_void_p),
    "boolean": (c_bool, c_void_p),
    "number": (c_double, c_void_p),
    "text": (c_char_p, c_void_p),
    "numbers": (c_void_p, c_void_p),
}

# RLSTAB_LIBRARY lets the sources in a checkout use its build.
C = ctypes.CDLL(os.environ.get("RLSTAB_LIBRARY") or str(Path(__file__).with_name("librlstab.so")))
C.free.argtypes = (c_void_p,)
for _name, (_returns, *_arguments) in _SIGNATURES.items():
    _function = getattr(C, f"rlstab_{_name}")
    _function.restype, _function.argtypes = _returns, _arguments


def decode(text: bytes) -> str:
    """A message may cut a user's name in the middle of a character."""
    return text.decode(errors="replace")


def encode(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError(f"{text!r} holds a NUL character")
    return encoded


def _options() -> Iterator[_Option]:
    index = 0
    while option := C.rlstab_option_at(index):
        yield option.contents
        index += 1


def options_of(command: str) -> Iterator[tuple[str, str]]:
    """The name and the help of each option that the command takes."""
    for option in _options():
        if command in decode(option.commands).split():
            yield decode(option.name), decode(option.help)


def file_options() -> list[bytes]:
    return [option.name for option in _options() if option.argument == b"FILE"]


class _Bar:
    """One line on standard error, if a person is watching that."""

    def __init__(self) -> None:
        self.width = 0

    def __call__(self, stage: str, fraction: float) -> None:
        if sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            self.write(f"{stage} {fraction:4.0%}")

    def write(self, line: str) -> None:
        if line or self.width:
            print(f"\r{line:{self.width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self.width = len(line)


def _run_aside(work: Callable[[], None], context: c_void_p, between: Callable[[], None]) -> None:
    """Python handles signals only between bytecodes of the main thread, so that thread waits."""
    running, finished = _thread.allocate_lock(), []
    running.acquire()

    def work_and_tell() -> None:
        try:
            work()
        finally:
            finished.append(True)
            running.release()

    _thread.start_new_thread(work_and_tell, ())  # a threading.Thread costs as much as a small call
    try:
        while not running.acquire(timeout=0.1):
            between()
    finally:
        while not finished:
            C.rlstab_cancel(context)
            with suppress(KeyboardInterrupt):  # the library still reads the arguments
                running.acquire()


def call(
    name: str, *arguments: object, progress: Progress | bool = True, keeps_best: bool = False
) -> c_void_p:
    """Calls rlstab_<name>(context, *arguments, &made), and returns what it made.

    With `keeps_best`, a call that answers Ctrl-C with its best so far returns that.
    """
    context, made, bar = c_void_p(C.rlstab_context_new()), c_void_p(), _Bar()
    statuses: list[int] = []
    latest: list[tuple[str, float]] = []
    report = _REPORT(lambda _, stage, fraction: latest.append((decode(stage), fraction)))
    show = progress if callable(progress) else bar

    def work() -> None:
        statuses.append(getattr(C, f"rlstab_{name}")(context, *arguments, ctypes.byref(made)))

    def between() -> None:
        if latest:
            show(*latest.pop())
            latest.clear()

    try:
        if progress:
            C.rlstab_on_progress(context, report, None)
        try:
            _run_aside(work, context, between)
        except KeyboardInterrupt:
            if not (keeps_best and made):
                raise
        if statuses[0]:
            raise _ERRORS[statuses[0] - 1](decode(C.rlstab_message(context)))
        return made
    finally:
        bar.write("")
        C.rlstab_context_free(context)
