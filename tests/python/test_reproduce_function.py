"""`rlstab.reproduce`. The page itself is tested through the program."""

import pytest

import rlstab


def test_it_returns_the_page(tmp_path):
    page = rlstab.reproduce(tmp_path / "papers", steps=1)
    assert page == tmp_path / "papers/index.html"
    assert "shortened to 1 steps" in page.read_text(encoding="utf-8")


def test_a_refusal_is_an_error(tmp_path):
    with pytest.raises(rlstab.Error, match="cannot make the directory"):
        rlstab.reproduce(tmp_path / "no/parent")
