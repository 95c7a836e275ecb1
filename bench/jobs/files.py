"""Through the package, on sparse models of 100 / 20,000 / 200,000 transitions with 17-digit
numbers, and dense ones of 5 / 100 / 1,000 states. The alternatives only parse or print, and check
at most the rows' sums; rlstab validates the model and indexes it too."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.sparse import csr_array

import rlstab
from arrays import Array
from mdps import ACTIONS, FAMILIES, Mdp, mdp
from timing import Row, row_of, seconds


def as_json(rows: Array) -> str:
    indices, numbers = rows[:, :3].astype(int).T.tolist(), rows[:, 3:].T.tolist()
    transitions = list(zip(*indices, *numbers))
    return json.dumps(
        {"states": indices[0][-1] + 1, "actions": ACTIONS, "transitions": transitions}
    )


def require_sums(rows: Array) -> None:
    sums = np.bincount((rows[:, 0] * ACTIONS + rows[:, 1]).astype(int), rows[:, 3])
    assert abs(sums - 1).max() < 1e-6


def loading(path: Path, alternative: Callable[[], object]) -> tuple[float, float]:
    return seconds(alternative), seconds(lambda: rlstab.load(path))


def read_json(m: Mdp, path: Path) -> tuple[float, float]:
    path.write_text(as_json(m.keys["transitions"]))
    return loading(
        path, lambda: require_sums(np.array(json.loads(path.read_text())["transitions"]))
    )


def read_csv(m: Mdp, path: Path) -> tuple[float, float]:
    lines = (f"{s:.0f},{a:.0f},{t:.0f},{p},{r}\n" for s, a, t, p, r in m.keys["transitions"])
    path.write_text("state,action,next,probability,reward\n" + "".join(lines))
    return loading(path, lambda: require_sums(np.loadtxt(path, delimiter=",", skiprows=1)))


def read_archive(m: Mdp, path: Path) -> tuple[float, float]:
    with path.open("wb") as file:
        np.savez(file, **m.keys)

    def by_numpy() -> None:
        with np.load(path) as archive:
            assert abs(dict(archive)["P_by_action"].sum(2) - 1).max() < 1e-6

    return loading(path, by_numpy)


def from_rows(m: Mdp) -> tuple[float, float]:
    def by_scipy() -> object:
        state, action, following, chance, reward = m.keys["transitions"].T
        pair = (state * ACTIONS + action).astype(int)
        require_sums(m.keys["transitions"])
        return csr_array((chance, (pair, following.astype(int)))), np.bincount(
            pair, chance * reward
        )

    return seconds(by_scipy), seconds(lambda: rlstab.Model(**m.keys))


def from_dense(m: Mdp) -> tuple[float, float]:
    def by_numpy() -> None:
        p = m.p.copy()
        assert p.min() >= 0
        assert abs(p.sum(2) - 1).max() < 1e-6

    return seconds(by_numpy), seconds(lambda: rlstab.Model(**m.keys))


def write_json(m: Mdp, path: Path) -> tuple[float, float]:
    model = rlstab.Model(**m.keys)
    return (
        seconds(lambda: path.write_text(as_json(m.keys["transitions"]))),
        seconds(lambda: path.write_text(model.to_json())),
    )


def write_records(count: int, path: Path) -> tuple[float, float]:
    """rlstab's time includes the run."""
    model = rlstab.example("baird-td")
    ours = seconds(
        lambda: rlstab.simulate(
            model, "tdc", step_size=1e-6, steps=count, record_every=1, output=path
        )
    )
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return seconds(lambda: np.savetxt(path, table, "%.17g", ",")), ours


def compare(seed: int) -> Iterator[Row]:
    sparse = [mdp(shape, seed) for shape in FAMILIES["sparse, features"]]
    for m in sparse:
        del m.keys["features"]
    dense = [mdp(shape, seed) for shape in FAMILIES["dense table"]]
    yield row_of("a model from an array of rows", "`csr_array`", [from_rows(m) for m in sparse])
    yield row_of("a model from dense arrays", "NumPy, a copy", [from_dense(m) for m in dense])
    with TemporaryDirectory() as directory:
        path = Path(directory) / "file"
        yield row_of("read JSON", "`json.loads`", [read_json(m, path) for m in sparse])
        yield row_of("read CSV", "`np.loadtxt`", [read_csv(m, path) for m in sparse])
        yield row_of("read `.npz`, dense", "`np.load`", [read_archive(m, path) for m in dense])
        yield row_of("write JSON", "`json.dumps`", [write_json(m, path) for m in sparse])
        cases = [write_records(count, path) for count in (100, 10**4, 10**5)]
        yield row_of("run and write 100 / 10,000 / 100,000 records", "`np.savetxt` alone", cases)
