"""Every model that is returned or saved is whole, and the figures are that model's own."""

import numpy as np
import pytest

from rsgan_np import (
    BPR,
    RSGAN,
    InputError,
    Progress,
    Recommender,
    evaluate,
    friend_list,
    load,
    load_dataset,
    recommend_newcomer,
    run_protocol,
    save,
    split,
    train,
)
from rsgan_np.evaluation.protocol import train_until

DATA = load_dataset("toy")
SPLIT = split(DATA)
QUICK = {"epochs": 10, "pretrain_epochs": 1, "candidates": 40}


def is_whole(model):
    """The vote's weights have left their start, and every like takes part."""
    return model.tally.weights["alpha"] != 1 and model.generator.R.nnz == model.data.likes.nnz


def write_drifting_likes(folder):
    """Old likes follow ten taste groups. Later ones are copied from three friends."""
    rng, m = np.random.default_rng(0), 400
    old = [user % 10 * 100 + rng.choice(100, 13, replace=False) for user in range(m)]
    friends = [(user + 1 + rng.choice(m - 1, 3, replace=False)) % m for user in range(m)]
    likes = ["user,item,time"]
    for user in range(m):
        likes += [f"{user},{item},{16 * 10**8 + rng.integers(10**6)}" for item in old[user]]
    for user in range(m):
        theirs = np.setdiff1d([old[friend] for friend in friends[user]], old[user])
        copied = rng.choice(theirs, 6, replace=False)
        likes += [f"{user},{item},{17 * 10**8 + rng.integers(10**6)}" for item in copied]
    links = ["user,friend", *(f"{user},{friend}" for user in range(m) for friend in friends[user])]
    (folder / "likes.csv").write_text("\n".join(likes))
    (folder / "links.csv").write_text("\n".join(links))
    return [f"--ratings={folder / 'likes.csv'}", f"--friends={folder / 'links.csv'}"]


def test_train_saves_a_whole_model_when_tastes_drift(tmp_path):
    files = write_drifting_likes(tmp_path)
    train.main([*files, "--split=time", f"--out={tmp_path / 'run'}"])
    model = load(tmp_path / "run")
    assert is_whole(model) and model.data.likes.nnz == 400 * 19


class BestBeforeTheVote(RSGAN):
    """Knows every pair for as long as some likes are held back."""

    def scores(self, users):
        early = self.generator.R.nnz < self.data.likes.nnz
        return super().scores(users) + 100 * early * DATA.likes[users].toarray()


@pytest.mark.parametrize("refit", [False, True])
def test_an_epoch_before_the_vote_is_never_kept(refit):
    result = run_protocol(BestBeforeTheVote(**QUICK), DATA, SPLIT, refit)
    assert result.epoch > 7 and is_whole(result.model)
    assert evaluate(result.model) == result.test


def test_training_again_goes_on_until_the_model_is_whole():
    """The measured model may have had too few likes to hold any back, and so stopped early."""
    epochs = []
    assert is_whole(train_until(RSGAN(**QUICK), DATA, 2, epochs.append))
    assert epochs[-1].epoch == 10


class LastStep(Recommender):
    """Knows every pair in epoch 1. After its last epoch, it learns the items' popularity."""

    def learn(self, data, rng):
        self.counts = np.zeros(data.n)
        for self.epoch in 1, 2:
            yield Progress("train", self.epoch, 2)
        self.counts = data.likes.sum(axis=0)

    def scores(self, users):
        return self.counts + DATA.likes[users].toarray() * (self.epoch == 1)


def test_work_after_the_last_epoch_is_not_skipped_and_is_measured():
    result = run_protocol(LastStep(), DATA, SPLIT)
    assert result.model.counts.sum() == SPLIT.train.nnz
    assert result.validation == evaluate(result.model, SPLIT.validation)


def stopped_after(model, epoch):
    next(now for now in model.train(DATA) if (now.stage, now.epoch) == ("train", epoch))
    return model


def test_a_model_that_was_stopped_too_soon_neither_answers_nor_is_saved(tmp_path):
    model = stopped_after(RSGAN(**QUICK), 3)
    for ask in (
        lambda: model.recommend("u1"),
        lambda: model.similar_items("i1"),
        lambda: friend_list(model, ["u1"]),
        lambda: recommend_newcomer(model, ["i1"]),
        lambda: save(model, tmp_path),
    ):
        with pytest.raises(InputError, match=r"only partly trained.*fresh\(epochs="):
            ask()
    assert not list(tmp_path.iterdir())
    assert len(model.fit(DATA).recommend("u1")) == 10


@pytest.mark.parametrize(
    ("model", "epoch"), [(RSGAN(**QUICK), 10), (RSGAN(**QUICK, vote=False), 1), (BPR(), 1)]
)
def test_a_model_may_be_stopped_once_it_is_whole(model, epoch, tmp_path):
    save(stopped_after(model, epoch), tmp_path)
    assert load(tmp_path).recommend("u1") == model.recommend("u1")
