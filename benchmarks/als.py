"""Tune `implicit`'s ALS on validation, and test it on fold 0: python benchmarks/als.py DATASET"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from rsgan_np import load_dataset
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import split_pairs
from rsgan_np.evaluation.metrics import evaluate
from rsgan_np.interface.recommender import FactorModel, Progress
from rsgan_np.interface.settings import BaseSettings, setting

ALPHAS, PENALTIES = (10.0, 30.0, 90.0), (30.0, 100.0, 300.0)


@dataclass(frozen=True)
class ALSSettings(BaseSettings):
    alpha: float = setting(1.0, "weight of a like")
    penalty: float = setting(1.0, "lambda")


class ALS(FactorModel):
    Settings = ALSSettings

    def learn(self, data: Dataset, rng: np.random.Generator) -> Iterator[Progress]:
        s = self.settings
        with threadpool_limits(1, "blas"):
            als = AlternatingLeastSquares(50, s.penalty, s.alpha, iterations=15, random_state=0)
            als.fit(csr_matrix(data.likes), show_progress=False)
        self.params = {"P": als.user_factors, "Q": als.item_factors}
        yield Progress("train", 1, 1)


if __name__ == "__main__":
    data = load_dataset(sys.argv[1])
    split, trials = split_pairs(data.likes), {}
    for alpha, penalty in product(ALPHAS, PENALTIES):
        model = ALS(alpha=alpha, penalty=penalty).fit(replace(data, likes=split.train))
        ndcg = trials[model] = evaluate(model, split.validation, split.train)["ndcg@10"]
        print(f"alpha {alpha:g}, penalty {penalty:g}: validation NDCG@10 {ndcg:.4f}", flush=True)
    seen = split.train + split.validation
    best = max(trials, key=trials.__getitem__).fit(replace(data, likes=seen))
    print("test, refitted:", evaluate(best, split.test, seen))
