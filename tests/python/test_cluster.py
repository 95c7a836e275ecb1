"""Ensembles and sweeps over an executor have the bits of one process."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import rlstab

LAKE = "example:frozenlake-8x8", "q-learning"


def test_dask_gives_the_same_bits_though_a_worker_is_lost():
    options = {"step_size": 0.1, "steps": 3e6, "seeds": 64}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]

        def lose_a_worker(stage, fraction):
            if victims:
                os.kill(victims.pop(), 9)

        spread = rlstab.simulate(
            *LAKE, executor=client.get_executor(), progress=lose_a_worker, **options
        )
    assert not victims
    alone = rlstab.simulate(*LAKE, **options)
    assert spread.to_dict() | {"notes": alone.notes} == alone.to_dict()


def test_a_sweep_in_parts_writes_the_same_files(tmp_path):
    sweep = {"step_size": [0.1, "1/n^0.7"], "eta": [0.5, 2]}
    options = {
        "sweep": sweep,
        "steps": 500,
        "seeds": 19,
        "first_seed": 4,
        "measure": ["value-error"],
    }

    def run(name, **more):
        files = {key: tmp_path / f"{name}-{key}.csv" for key in ("output", "summary")}
        result = rlstab.simulate("example:two-loops", "differential-td", **files, **options, **more)
        return result.to_dict(), [path.read_text() for path in files.values()]

    with ThreadPoolExecutor(2) as pool:
        assert run("parts", executor=pool) == run("whole")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seeds": 0}, "seeds"),
        ({"stepsize": 1}, "step-size"),
        ({"output": "/no/such/file"}, "cannot write"),
    ],
)
def test_errors_reach_the_caller(options, cause):
    with ThreadPoolExecutor(1) as pool, pytest.raises(rlstab.Error, match=cause):
        rlstab.simulate(*LAKE, executor=pool, steps=10, **options)
