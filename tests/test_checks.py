import numpy as np
import pytest
from scipy.stats import binom, binomtest

from harness.gate.estimate import paired_difference, share
from harness.gate.figure import Figure, Status


def of(hits, count):
    return share([True] * hits + [False] * (count - hits))


def figure(estimate, errors=()):
    return Figure("m", "Ar", estimate, "texts", "raise --examples", list(errors))


@pytest.mark.parametrize(("hits", "count"), [(0, 10), (49, 196), (200, 200)])
def test_interval_is_wilsons(hits, count):
    assert of(hits, count).interval == pytest.approx(tuple(binomtest(hits, count).proportion_ci(method="wilson")))


def test_unequal_weights_widen_the_interval():
    weighted = share([True] * 50 + [False] * 50, [3] * 50 + [1] * 50)
    assert weighted.value == 0.75
    assert np.ptp(weighted.interval) > np.ptp(of(75, 100).interval)


@pytest.mark.parametrize(
    ("hits", "count", "status"),
    [
        (114, 200, Status.PASSED),
        (113, 200, Status.UNDECIDED),
        (87, 200, Status.UNDECIDED),
        (86, 200, Status.FAILED),
        (30, 30, Status.PASSED),
        (29, 29, Status.UNDECIDED),
        (0, 10, Status.FAILED),
        (0, 0, Status.UNDECIDED),
    ],
)
def test_whole_interval_must_clear_the_threshold(hits, count, status):
    assert figure(of(hits, count)).at_least(0.5).status is status
    assert figure(of(count - hits, count)).at_most(0.5).status is status


def test_sentences():
    assert figure(of(49, 196)).at_least(0.5).sentence == (
        "m: Ar is 0.250 (95% interval 0.195 to 0.315, 196 texts), below the minimum of 0.5."
    )
    assert "About 384 texts would: raise --examples." in figure(of(110, 200)).at_least(0.5).sentence
    assert figure(of(212, 384)).at_least(0.5).status is Status.PASSED


def test_an_error_keeps_a_check_from_passing():
    assert figure(of(200, 200), ["It broke."]).at_least(0.5).status is Status.UNDECIDED


def test_resilience_is_null_when_doe_is_zero():
    assert of(100, 200).divided_by(0.25).value == 2
    assert of(100, 200).divided_by(0.25).interval == pytest.approx(4 * np.array(of(100, 200).interval))
    assert figure(of(100, 200).divided_by(0)).at_least(1.5).status is Status.UNDECIDED


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8, 0.95])
@pytest.mark.parametrize("count", [30, 75, 200, 1000])
def test_model_at_the_threshold_rarely_passes(threshold, count):
    drawn = binom.rvs(count, threshold, size=20_000, random_state=0)
    passes = {hits: figure(of(hits, count)).at_least(threshold).status is Status.PASSED for hits in set(drawn)}
    assert np.mean([passes[hits] for hits in drawn]) <= 0.05


@pytest.mark.parametrize("count", [30, 80, 200])
@pytest.mark.parametrize("won", [0, 0.02, 0.15])
def test_model_that_loses_just_the_margin_rarely_passes(count, won):
    kinds = np.random.default_rng(0).choice(3, (2000, count), p=[won, won + 0.05, 0.95 - 2 * won])
    checks = [figure(paired_difference(row != 1, row != 0)).at_least(-0.05) for row in kinds]
    assert np.mean([check.status is Status.PASSED for check in checks]) <= 0.05


def test_equal_models_pass_a_comparison_only_on_enough_texts():
    def status(count):
        return figure(paired_difference(np.ones(count, bool), np.ones(count, bool))).at_least(-0.05).status

    assert (status(60), status(80)) == (Status.UNDECIDED, Status.PASSED)
