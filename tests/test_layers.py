"""Each layer against central differences and cases worked on paper."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from rsgan_np.arrays import binary, pairs_of
from rsgan_np.errors import InputError
from rsgan_np.layers import items
from rsgan_np.layers.activations import softmax_forward
from rsgan_np.layers.bpr import bpr_backward, bpr_forward, quad_backward, quad_forward
from rsgan_np.layers.cdae import cdae_backward, cdae_forward, cdae_init, corrupt
from rsgan_np.layers.gradcheck import numeric_gradient, relative_error
from rsgan_np.layers.gumbel import gumbel_noise, gumbel_softmax_backward, gumbel_softmax_forward
from rsgan_np.layers.optimisers import Adam, must_not_diverge
from rsgan_np.layers.skipgram import skipgram_backward, skipgram_forward


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def assert_gradient(analytic, loss, x):
    assert np.any(analytic)
    assert relative_error(analytic, numeric_gradient(loss, x)) < 1e-6


def test_the_gradient_check_tells_right_from_wrong():
    x = np.array([1.0, -2.0])
    numeric = numeric_gradient(lambda: np.sum(x**3), x)
    assert relative_error(np.array([3.0, 12.0]), numeric) < 1e-9
    assert relative_error(np.array([3.0, 12.001]), numeric) > 1e-6
    assert x.tolist() == [1, -2]


def test_bpr_is_stable_at_extreme_margins():
    loss, cache = bpr_forward(np.array([-1000, 0, 1000], np.float32))
    assert loss == pytest.approx([1000, 0.6931, 0], abs=1e-4)
    assert bpr_backward(1, cache) == pytest.approx([-1, -0.5, 0])
    assert loss.dtype == np.float32


def test_quad_loss_worked_on_paper():
    # x_ui, x_uz, x_uj = 2, 1, -1: l(1) = 0.313262, l(2) = 0.126928, l(3) = 0.048587.
    p, q = np.ones((1, 1)), np.array([2.0, 1, -1]).reshape(3, 1, 1)
    loss, _ = quad_forward(p, q, np.c_[[1, 10, 100]], np.full((4, 1), 0.2))
    assert loss == pytest.approx(0.313262 + 1.26928 + 4.8587 + 0.1 * 7, abs=1e-4)


def test_quad_gradients(rng):
    p, q = rng.normal(size=(5, 4)), rng.normal(size=(3, 5, 4))
    args = p, q, rng.random((3, 5)), rng.random((4, 5))
    for analytic, x in zip(quad_backward(quad_forward(*args)[1]), (p, q), strict=True):
        assert_gradient(analytic, lambda: quad_forward(*args)[0], x)


def test_skipgram_gradients(rng):
    z, c = rng.normal(size=(3, 4)), rng.normal(size=(3, 5, 4))
    args = z, c, np.array([1.0, 1, 0, 0, 0]), rng.random((3, 5))
    for analytic, x in zip(skipgram_backward(skipgram_forward(*args)[1]), (z, c), strict=True):
        assert_gradient(analytic, lambda: skipgram_forward(*args)[0], x)


@pytest.mark.parametrize("tau", [0.2, 1.0])
def test_gumbel_softmax_gradient(rng, tau):
    log_p, dy = rng.normal(size=(2, 4, 6))
    args = log_p, gumbel_noise(rng, log_p), tau
    analytic = gumbel_softmax_backward(dy, gumbel_softmax_forward(*args)[1])
    assert_gradient(analytic, lambda: np.sum(dy * gumbel_softmax_forward(*args)[0]), log_p)


def test_relaxed_samples_follow_the_probabilities(rng):
    log_p = np.tile(items.log_weights(np.array([0.7, 0.2, 0.1, 0], np.float32)), (30_000, 1))
    y, _ = gumbel_softmax_forward(log_p, gumbel_noise(rng, log_p), 0.2)
    shares = np.bincount(y.argmax(axis=1), minlength=4) / len(y)
    assert shares == pytest.approx([0.7, 0.2, 0.1, 0], abs=0.01)
    assert not y[:, 3].any()


def test_softmax_of_a_fully_masked_row_is_zero():
    y = softmax_forward(np.array([[-np.inf, -np.inf], [-1e4, -1e4]], np.float32))
    assert y.tolist() == [[0, 0], [0.5, 0.5]]


@pytest.mark.parametrize("sampled", [False, True])
def test_cdae_gradients(rng, sampled):
    params = {name: rng.normal(size=x.shape) for name, x in cdae_init(6, 3, 0.5, rng).items()}
    users = np.array([4, 0, 4], np.int32)
    x, at = (binary(rng.random((3, 6)) < 0.6) for _ in range(2))
    args = params, x, users, at if sampled else None
    c, cache = cdae_forward(*args)
    dc = rng.normal(size=c.shape)
    if sampled:
        assert c == pytest.approx(cdae_forward(params, x, users)[0][pairs_of(at)])
    grads = cdae_backward(
        csr_array((dc, at.indices, at.indptr), at.shape) if sampled else dc, cache
    )
    for name in params:
        assert_gradient(grads[name], lambda: np.sum(dc * cdae_forward(*args)[0]), params[name])


def test_corruption_keeps_the_expectation(rng):
    x = binary(np.ones((100, 200)))
    noisy = corrupt(x, 0.75, rng)
    assert set(noisy.data) == {0, 4}
    assert noisy.mean() == pytest.approx(1, abs=0.05)
    assert x.mean() == pytest.approx(1)


@pytest.fixture
def offer(rng):
    """v, R, mask and log H for 4 users among 7, with 12 items."""
    R = binary(rng.random((7, 12)) < 0.3)
    log_H = csr_array(rng.normal(size=(4, 12)) * (rng.random((4, 12)) < 0.5))
    return rng.random((4, 7)) + 0.1, R, R[:4], log_H


def test_dense_items_gradient(rng, offer):
    logits, cache = items.dense_items_forward(*offer)
    live = np.isfinite(logits)
    dlogits = rng.normal(size=logits.shape) * live
    analytic = items.dense_items_backward(dlogits, cache)
    assert_gradient(
        analytic, lambda: dlogits[live] @ items.dense_items_forward(*offer)[0][live], offer[0]
    )


def test_sparse_items_equal_the_dense_form_at_epsilon_zero(rng, offer):
    dense, dense_cache = items.dense_items_forward(*offer)
    logits, chosen, cache = items.items_forward(*offer, 0)
    rows, columns = np.nonzero(chosen >= 0)
    spread = np.full_like(dense, -np.inf)
    spread[rows, chosen[rows, columns]] = logits[rows, columns]
    assert spread == pytest.approx(dense)
    assert np.all(logits[chosen < 0] == -np.inf)

    ddense = rng.normal(size=dense.shape) * np.isfinite(dense)
    dv = items.items_backward(np.take_along_axis(ddense, chosen, 1) * (chosen >= 0), cache)
    assert dv == pytest.approx(items.dense_items_backward(ddense, dense_cache))


def test_a_best_friend_with_nothing_to_offer_does_not_hide_the_next():
    R = binary(np.array([[1, 0, 0, 0], [1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]))
    v = np.array([[0, 1, 1e-12, 1e-17], [0, 1, 1e-44, 0]], np.float32)
    logits, chosen, cache = items.items_forward(v, R, R[[0, 0]], csr_array((2, 4)), 1e-4)
    assert np.sort(chosen).tolist() == [[1, 2], [-1, -1]]
    assert np.isfinite(items.items_backward(np.isfinite(logits).astype(np.float32), cache)).all()


def test_adam_worked_on_paper():
    # Step 2: mean = (0.09 * 2 + 0.1 * -1) / 0.19 and square = (0.000999 * 4 + 0.001) / 0.001999.
    params = {"w": np.zeros(1)}
    adam = Adam(params, 0.1)
    adam.step({"w": np.array([2.0])})
    assert params["w"] == pytest.approx(-0.1)
    adam.step({"w": np.array([-1.0])})
    assert params["w"] == pytest.approx(-0.1 - 0.1 * 0.421053 / 2.499250**0.5, abs=1e-6)


def test_divergence_names_the_setting():
    w = np.ones(1, np.float32)
    with pytest.raises(InputError, match="lower h_rate"), must_not_diverge([w], "h_rate"):
        w *= np.float32(1e30)
        w *= np.float32(1e30)
