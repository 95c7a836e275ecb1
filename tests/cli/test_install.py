"""A C program outside the checkout builds against the installed library."""

import os
import shutil
import subprocess

import pytest

from program import PROGRAM, ROOT

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(user C)
find_package(rlstab 0.1 REQUIRED)
add_executable(check check.c)
target_link_libraries(check rlstab::rlstab)
"""


@pytest.mark.parametrize(
    "build",
    [
        "cc check.c $(pkg-config --cflags --libs rlstab) -o check",
        "cmake -B b -DCMAKE_PREFIX_PATH=$PWD/prefix && cmake --build b && cp b/check .",
    ],
)
def test_a_program_builds_against_the_installed_library(build, tmp_path):
    prefix = tmp_path / "prefix"
    subprocess.run(["cmake", "--install", PROGRAM.parent, "--prefix", prefix], check=True)
    shutil.copy(ROOT / "examples/check.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (description,) = prefix.rglob("rlstab.pc")
    paths = {"PKG_CONFIG_PATH": description.parent, "LD_LIBRARY_PATH": description.parent.parent}
    script = f"({build}) >&2 && ./check 1/275 && prefix/bin/rlstab --version"
    printed = subprocess.check_output(
        script, shell=True, cwd=tmp_path, env=os.environ | paths, text=True
    )
    assert printed.startswith("unstable, with growth 7.82175e-05\nrlstab ")
