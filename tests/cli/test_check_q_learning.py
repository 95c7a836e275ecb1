"""`check` on Q-learning, against published values, value iteration and listed modes."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import orth

import arrays
from certificates import certified
from program import answer, example, refusal
from workloads import random_mdp


def check(model, **options):
    return answer("check", model, algorithm="q-learning", **options)


def proved(model, **options):
    """A result whose bounds, and verdict if it has one, are in a certificate that verifies."""
    result, certificate = certified("check", model, algorithm="q-learning", **options)
    assert {"jsr", "growth_bounds"} & set(certificate["claim"])
    assert result["proved"] == (result["verdict"] != "undecided")
    return result


def value_iteration(p, r, discount):
    q = np.zeros_like(r)
    for _ in range(5000):
        q, before = r + discount * (p @ q.max(1)), q
        if (q == before).all():
            break
    return q


@pytest.mark.parametrize(
    ("name", "gap", "value"),
    [("frozenlake-8x8", 3.833726002e-7, 0.414640), ("taxi", 5.042097464e-7, 6.327464)],
)
def test_gymnasium_tables(name, gap, value):
    result = proved(f"example:{name}", step_size=0.5)
    assert result["verdict"] == result["mean_verdict"] == "stable"
    for side, other in ("lower", "upper"), ("upper", "lower"):
        assert result["one_minus_jsr"][side] == pytest.approx(gap, rel=1e-9, abs=0)
        assert 1 - result["jsr"][other] == pytest.approx(gap, rel=2e-9, abs=0)
    assert result["start_value"] == pytest.approx(value, abs=1e-6)

    model = example(name)
    p, r, _, live = arrays.dense(model)
    q = value_iteration(p, r, 0.99)
    assert np.reshape(result["fixed_point"], (model["states"], -1))[live] == pytest.approx(q, 1e-11)
    greedy = [result["greedy_policy"][state] for state in live]
    assert q[np.arange(len(live)), greedy] == pytest.approx(q.max(1), 1e-11)


@pytest.mark.parametrize(("name", "step"), [("frozenlake-8x8", 3), ("scalar-q", 0.9)])
def test_a_stable_mean_does_not_make_a_long_step_safe(name, step):
    assert check(f"example:{name}", step_size=step)["verdict"] != "stable"
    assert check(f"example:{name}", step_size=step, mean=True)["verdict"] == "stable"


@pytest.mark.parametrize(
    ("step", "jsr", "verdict"), [(0.9, 0.8, "stable"), (1.1, 1.2, "undecided")]
)
def test_scalar_example(step, jsr, verdict):
    result = proved("example:scalar-q", step_size=step, mean=True)
    assert jsr - 1e-12 < result["jsr"]["lower"] <= jsr <= result["jsr"]["upper"] < jsr + 1e-12
    assert result["verdict"] == verdict
    assert result.get("fixed_point") == ([0] if verdict == "stable" else None)


def test_baird():
    for discount in 0.8, 0.88, 0.9:
        assert proved("example:baird-q", discount=discount)["verdict"] == "stable"
    assert check("example:baird-q", discount=0.9304, proof="off")["growth_bounds"]["lower"] < 0
    result = check("example:baird-q", discount=0.9305)
    assert result["growth_bounds"]["lower"] > 0
    assert result["verdict"] == "undecided"


def test_forest():
    rows = [
        [s, 0, t, p, 4 * (s == 2)] for s in range(3) for t, p in ((0, 0.1), (min(s + 1, 2), 0.9))
    ]
    rows += [[s, 1, 0, 1, s] for s in range(3)]
    result = check({"states": 3, "actions": 2, "transitions": rows}, discount=0.9)
    values = np.reshape(result["fixed_point"], (3, 2)).max(1)
    assert values == pytest.approx([26.244, 29.484, 33.484], 1e-13)
    assert result["greedy_policy"] == [0, 0, 0]


def test_discount_one_needs_every_policy_to_end():
    rows = [[0, 0, 1, 1, -1], [0, 1, 2, 1, -5], [1, 0, 0, 0.5, -1], [1, 0, 2, 0.5, 0]]
    model = {"states": 3, "actions": 2, "transitions": rows, "terminal": [2], "start": [1, 0, 0]}
    result = check(model, discount=1)
    assert (result["verdict"], result["greedy_policy"]) == ("stable", [0, 0, None])
    assert result["start_value"] == pytest.approx(-3, 1e-13)

    rows.append([1, 1, 1, 1, -1])
    result = check(model, discount=1)
    assert result["verdict"] == "undecided"
    assert (
        -1e-12 < result["growth_bounds"]["lower"] <= 0 <= result["growth_bounds"]["upper"] < 1e-12
    )


def test_one_policy_gets_the_linear_test():
    ring = {"states": 2, "transitions": [[0, 0, 1, 1, 1], [1, 0, 0, 1, 0]]}
    assert check(ring, discount=1)["verdict"] == "marginal"
    assert check(ring, discount=0.5, step_size=2.6, mean=True)["verdict"] == "stable"
    assert check(ring, discount=0.5, step_size=2.7, mean=True)["verdict"] == "unstable"
    # The mean ODE is w' = (3 discount - 5 / 2) w.
    rows = [[0, 0, 1, 1], [1, 0, 1, 1]]
    doubling = {"states": 2, "transitions": rows, "features": [[1], [2]], "sampling": [0.5, 0.5]}
    verdicts = [proved(doubling, discount=d)["verdict"] for d in (0.83, "5/6", 0.84)]
    assert verdicts == ["stable", "marginal", "unstable"]


def test_zero_features_leave_the_weights_alone():
    model = example("scalar-q") | {"action_features": [[[0], [0]]]}
    result = check(model, step_size=0.5, mean=True)
    assert (result["verdict"], result["fixed_point"]) == ("stable", [-2])
    result = check(model, step_size=0.5, mean=True, regularization=0.5)
    assert result["jsr"] == pytest.approx({"lower": 0.75, "upper": 0.75}, 1e-12)
    assert result["fixed_point"] == [0]


class SmallProblem:
    """A seeded model with awkward parts, and its mean dynamics on all the weights."""

    def __init__(self, seed, tabular):
        rng = np.random.default_rng(seed)
        states, actions = rng.integers(2, 4, size=2).tolist()
        self.discount = rng.choice([0, 0.5, 0.9, 0.99]).item()
        self.model = random_mdp(states, actions, 2, seed, discount=self.discount)
        self.available = rng.random((states, actions)) < 0.85
        self.available[:, 0] = True
        counts = rng.integers(0, 5, size=(states, actions)) * self.available
        counts[0, 0] += 1
        self.model["sampling"] = [
            [Fraction(c, int(counts.sum())) for c in row] for row in counts.tolist()
        ]
        self.model["transitions"] = [
            [*row, bool(rng.random() < 0.1)]
            for row in self.model["transitions"]
            if self.available[row[0], row[1]]
        ]
        self.p, self.r, self.d, _ = arrays.dense(self.model)
        self.phi = np.eye(states * actions).reshape(states, actions, -1)
        if not tabular:
            rank = rng.integers(1, 4)
            mixing = rng.integers(-2, 3, size=(rank, rank + rng.integers(2)))
            self.phi = rng.integers(-2, 3, size=(states, actions, rank)) @ mixing / 4
            self.phi[0, 0, 0] += not self.phi[0, 0].any()
            self.model["action_features"] = self.phi
        self.model["weights"] = rng.integers(-3, 4, size=self.phi.shape[2])

    def field(self, theta, c):
        q = self.phi @ theta
        best = np.where(self.available, q, -np.inf).max(1)
        error = self.r + self.discount * self.p @ best - q
        return np.einsum("sa,sai->i", self.d * error, self.phi) - c * theta

    def span(self, c):
        return np.eye(self.phi.shape[2]) if c else orth(self.phi[self.d > 0].T)

    def generators(self, c):
        span = self.span(c)
        phi = self.phi @ span
        base = np.einsum("sa,sai,saj->ij", self.d, phi, phi) + c * np.eye(span.shape[1])
        gain = self.discount * np.einsum("sa,sai,sat->it", self.d, phi, self.p)
        policies = itertools.product(*map(np.flatnonzero, self.available))
        return np.array([gain @ phi[np.arange(len(phi)), pi] - base for pi in policies])

    def assert_limit(self, result, c):
        theta, span = np.array(result["fixed_point"]), self.span(c)
        assert self.field(theta, c) == pytest.approx(0, abs=1e-12 * (1 + abs(theta).max()))
        moved = theta - self.model["weights"]
        assert span @ (span.T @ moved) == pytest.approx(moved, abs=1e-9)


def radius(matrices):
    return abs(np.linalg.eigvals(matrices)).max()


@pytest.mark.parametrize("tabular", [True, False])
@pytest.mark.parametrize("seed", range(36))
def test_bounds_agree_with_the_listed_modes(seed, tabular):
    problem = SmallProblem(seed, tabular)
    c, step = (0, 0.1)[seed % 2], (None, 0.5, 4)[seed % 3]
    result = proved(problem.model, regularization=c, step_size=step, mean=bool(step))
    generators = problem.generators(c)
    if step:
        bounds, boundary = result["jsr"], 1
        modes = np.eye(generators.shape[1]) + step * generators
        single = radius(modes)
        pairs = (modes[:, None] @ modes).reshape(-1, *modes.shape[1:])
        norm = np.linalg.norm(modes, 2, axis=(1, 2)).max()
        assert result["one_step_norm"] == pytest.approx(norm, 1e-12)
        product_norm = np.linalg.norm(pairs, 2, axis=(1, 2)).max() ** (1 / 2)
        attained = max(
            single, radius(pairs) ** (1 / 2), radius(pairs[::7, None] @ modes) ** (1 / 3)
        )
    else:
        bounds, boundary = result["growth_bounds"], 0
        attained = single = np.linalg.eigvals(generators).real.max()
    assert bounds["lower"] <= (single if not step else product_norm) + 1e-9
    assert bounds["upper"] >= attained - 1e-7
    if tabular and step != 4:
        assert bounds["upper"] - bounds["lower"] < 1e-11
    assert (result["verdict"] == "stable") == (bounds["upper"] < boundary)
    if result["verdict"] == "stable":
        problem.assert_limit(result, c)
    if result["verdict"] == "unstable" and "witness" not in result:
        assert np.ptp(generators, axis=0).max() < 1e-12


@pytest.mark.parametrize("seed", range(8))
def test_a_local_clock_reweights_the_pairs(seed):
    problem = SmallProblem(seed, tabular=True)
    result = proved(problem.model, clock="local", step_size="n^-0.6")
    problem.d **= 0.4
    growth = np.linalg.eigvals(problem.generators(0)).real.max()
    assert result["growth_bounds"] == pytest.approx({"lower": growth, "upper": growth}, 1e-7)
    problem.assert_limit(result, 0)


@pytest.mark.parametrize(
    "scales", [(1, 1, 1, 1), (1e-60,) * 4, (1e60,) * 4, (1, 1e-6, 1e6, 1), (1e-20, 1e-10, 1, 1e-30)]
)
def test_a_norm_is_found_without_listing_the_modes(scales):
    model = random_mdp(50, 4, 3, 0, features=4, skew=1)
    model["action_features"] = np.array(model["action_features"]) * scales
    assert proved(model)["verdict"] == "stable"
    assert proved(model, step_size=0.1 / max(scales) ** 2, mean=True)["verdict"] == "stable"


def listed_modes(model, step):
    p, _, d, _ = arrays.dense(model)
    phi = np.array(model["action_features"])
    base = np.einsum("sa,sai,saj->ij", d, phi, phi)
    gain = model["discount"] * np.einsum("sa,sai,sat->it", d, phi, p)
    policies = np.array(list(itertools.product(range(phi.shape[1]), repeat=len(phi))))
    return np.eye(len(base)) + step * (gain @ phi[np.arange(len(phi)), policies] - base)


def test_every_mode_can_stretch_while_all_products_shrink():
    modes = listed_modes(example("skewed-q"), 0.5)
    for norm in 2, np.inf:
        assert np.linalg.norm(modes, norm, axis=(1, 2)).min() > 1.4
    result = proved("example:skewed-q", step_size=0.5, mean=True, tolerance=1e-9)
    assert result["verdict"] == "stable"
    assert result["jsr"] == pytest.approx({"lower": radius(modes), "upper": radius(modes)}, 1e-9)
    assert result["one_step_norm_is_exact"]


@pytest.mark.parametrize("features", [0, 3])
def test_the_one_step_norm_of_many_modes_is_bounded(features):
    model = random_mdp(12, 2, 2, 0, features=features, skew=1)
    result = check(model, step_size=0.5, mean=True)
    model.setdefault("action_features", np.eye(24).reshape(12, 2, 24))
    norm = np.linalg.norm(listed_modes(model, 0.5), 2, axis=(1, 2)).max()
    assert not result["one_step_norm_is_exact"]
    assert norm <= result["one_step_norm"] < 1.1 * norm


@pytest.mark.parametrize("seed", [0, 2, 3, 4, 30, 35, 94])
def test_proved_stable_runs_shrink_at_the_proved_rate(seed):
    model = random_mdp(8, 2, 2, seed, features=4, skew=0.3, discount=0.99)
    result = proved(model, step_size=0.1, mean=True)
    modes = listed_modes(model, 0.1)
    assert radius(modes) <= result["jsr"]["upper"]
    assert (result["verdict"] == "stable") == (radius(modes) < 1)
    if result["verdict"] != "stable":
        return
    p, r, d, _ = arrays.dense(model)
    phi, theta = np.array(model["action_features"]), np.ones(4)
    steps = 5000
    for _ in range(steps):
        q = phi @ theta
        theta = theta + 0.1 * np.einsum("sa,sai->i", d * (r + 0.99 * p @ q.max(1) - q), phi)
    first, last = (np.linalg.norm(x - result["fixed_point"]) for x in (np.ones(4), theta))
    assert last <= 3 * first * result["jsr"]["upper"] ** steps + 1e-9


def test_a_large_table_is_proved_by_default():
    result = check(random_mdp(1500, 2, 3, 0), step_size=0.5, mean=True)
    assert (result["verdict"], result["proved"]) == ("stable", True)
    assert result["one_minus_jsr"]["lower"] == pytest.approx(result["one_minus_jsr"]["upper"], 1e-9)


def test_a_defective_mode_is_proved():
    chain = [[s, 0, min(s + 1, 4), 1, 0, s == 4] for s in range(5)]
    model = {"states": 5, "transitions": chain, "sampling": [0.2] * 5, "discount": 0.9}
    model["features"] = -np.eye(5)
    for step, jsr, verdict in (1, 0.8, "stable"), (10, 1, "marginal"), (11, 1.2, "unstable"):
        result = proved(model, step_size=step, mean=True)
        assert result["verdict"] == verdict
        assert jsr - 0.01 < result["jsr"]["lower"] <= jsr <= result["jsr"]["upper"] < jsr + 0.5


def test_tolerance():
    model = random_mdp(50, 4, 3, 0, features=4, skew=1)
    rough, tight = (proved(model, step_size=0.1, mean=True, tolerance=t) for t in (None, 1e-10))
    assert tight["jsr"]["upper"] < rough["jsr"]["upper"]
    assert any("not within the tolerance" in note for note in tight["notes"])
    assert "tolerance" not in rough["parameters"]
    options = {"algorithm": "differential-td", "tolerance": 0.1}
    assert "does not use --tolerance" in refusal("check", "example:cycle-8", **options)
