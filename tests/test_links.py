"""The link task hides what it tests, and each link model finds structure that is known."""

from dataclasses import replace
from math import log

import numpy as np
import pytest

from rsgan_np.arrays import binary, binary_matrix, pairs_of
from rsgan_np.baselines.links.adamic_adar import AdamicAdar
from rsgan_np.baselines.links.rsgan import LinkRSGAN
from rsgan_np.baselines.links.task import split_links, undirected, users_as_items
from rsgan_np.data.toy import toy, toy_tastes
from rsgan_np.experiments.models import LINK_BASELINES, build

DATA = toy()
USERS = np.arange(DATA.m, dtype=np.int32)
MODELS = [*LINK_BASELINES, "rsgan-links"]


def trained(model, links, data=DATA):
    list(model.train(replace(users_as_items(data), likes=links)))
    return model


def test_both_directions_are_held_out_together_and_the_folds_cover_every_link():
    rng = np.random.default_rng(0)
    links = binary((rng.random((30, 30)) < 0.3) & ~np.eye(30, dtype=bool))  # some are one-way
    splits = [split_links(links, fold) for fold in range(5)]
    assert (sum(split.test for split in splits) != links).nnz == 0
    for split in splits:
        parts = split.train, split.validation, split.test
        assert (sum(parts) != links).nnz == 0
        assert sum(undirected(part) for part in parts).max() == 1


def test_seeds_and_walks_see_only_training_links():
    train = split_links(DATA.links, 0).train
    settings = {"pretrain_epochs": 2, "epochs": 2, "generator_start": 1, "seed_passes": 1}
    scores = [
        trained(LinkRSGAN(**settings), train, data).scores(USERS)
        for data in (DATA, replace(DATA, links=train))
    ]
    np.testing.assert_array_equal(*scores)


def test_adamic_adar_on_paper():
    # Users 0 and 1 share user 2, who has two friends, and user 3, who has three.
    links = binary_matrix([0, 1, 0, 3, 4], [2, 2, 3, 1, 3], DATA.links.shape)
    scores = trained(AdamicAdar(), links).scores(USERS[:1])[0, :5]
    assert scores == pytest.approx([-np.inf, 1 / log(2) + 1 / log(3), 0, 0, 1 / log(3)])


@pytest.mark.parametrize("name", MODELS)
def test_new_links_go_to_taste_mates_and_never_to_oneself(name):
    taste, (u, v) = toy_tastes(), pairs_of(DATA.links)
    kept = (taste[u] == taste[v]) & (u != 0) & (v != 0)  # ten islands, and one hermit
    links = binary_matrix(u[kept], v[kept], DATA.links.shape)
    model = trained(build(name, "toy"), links)
    scores, top = model.scores(USERS), model.top_items(USERS, 5, links)
    assert scores.dtype == np.float32
    assert np.array_equal(~np.isfinite(scores), np.eye(DATA.m, dtype=bool))
    assert not np.any(top == USERS[:, None])
    assert np.mean(taste[top] == taste[:, None]) > 0.6  # chance gives 0.1
