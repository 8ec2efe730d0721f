"""Time the hot path beside its rivals and print the ratios: python benchmarks/speed.py [PART ...]

Every side may use THREADS threads. Sides take turns, and each time is a median.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from statistics import median
from typing import Any

import cornac
import gensim
import implicit
import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from rsgan_np import RSGAN, backend, load_dataset
from rsgan_np.arrays import Array, Sparse, pairs_of, row_sizes
from rsgan_np.backend import sampling as twin
from rsgan_np.baselines.bpr import HardBPR
from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split, split_pairs
from rsgan_np.evaluation.metrics import evaluate, list_metrics
from rsgan_np.layers import items
from rsgan_np.layers.gumbel import gumbel_noise, gumbel_softmax_backward, gumbel_softmax_forward
from rsgan_np.model import seeds

THREADS = 2


@cache
def training_data(name: str = "lastfm") -> tuple[Dataset, Split]:
    data = load_dataset(name)
    split = split_pairs(data.likes)
    return replace(data, likes=split.train), split


def race(title: str, sides: dict[str, Callable[[], Any]], repeats: int) -> None:
    """Print each side's median time, and its ratio to the first side's."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for _, (name, work) in product(range(repeats), sides.items()):
        time.sleep(0.2)  # idle threads of the last side spin for a moment
        start = time.perf_counter()
        work()
        times[name].append(time.perf_counter() - start)
    print(f"\n{title} (median of {repeats})")
    ours = median(next(iter(times.values())))
    for name, seconds in times.items():
        print(f"  {name:<44}{1000 * median(seconds):>10.1f} ms{median(seconds) / ours:>8.2f}x")


def validation_ndcg(scores: Callable[[Array], Array]) -> float:
    split = training_data()[1]
    users = np.flatnonzero(row_sizes(split.validation)).astype(np.int32)
    top = backend.top_k(scores(users), split.train, users, 10)
    return float(list_metrics(top, split.validation[users], 10)["ndcg@10"].mean())


def triplets() -> None:
    R = training_data()[0].likes
    u, i = pairs_of(R)
    theirs = cornac.data.Dataset.from_uir(list(zip(u, i, R.data, strict=True)), seed=0)

    def epochs(sample: Callable[[Sparse, int, int], tuple[Array, Array]]) -> None:
        for seed in range(5):
            order, j = sample(R, 1, seed)
            u.take(order), i.take(order), j.take(order)

    sides: dict[str, Callable[[], Any]] = {
        "kernel": partial(epochs, backend.sample_triplets),
        "NumPy twin": partial(epochs, twin.sample_triplets),
        "Cornac's uij_iter": lambda: [list(theirs.uij_iter(512, shuffle=True)) for _ in range(5)],
    }
    race("Five epochs of shuffled triplets (u, i, j)", sides, 3)


def eq_5(preset: str) -> None:
    data, rng = training_data()[0], np.random.default_rng(0)
    G = RSGAN(preset, epochs=20).fit(data).generator
    users, s, R = np.arange(512, dtype=np.int32), G.settings, data.likes
    log_p = G.friend_logits(users)[0]
    v = gumbel_softmax_forward(log_p, gumbel_noise(rng, log_p), s.tau)[0]
    args = v, R, R[users], G.log_H[users]

    def both_ways(forward: Callable[[], tuple], backward: Callable[[Array, tuple], Array]) -> None:
        log_w, *_, offer = forward()
        z, item = gumbel_softmax_forward(log_w, gumbel_noise(rng, log_w), s.tau)
        backward(gumbel_softmax_backward(z, item), offer)  # z stands in for dz

    sparse = partial(items.items_forward, *args, s.epsilon), items.items_backward
    dense = partial(items.dense_items_forward, *args), items.dense_items_backward
    sides: dict[str, Callable[[], Any]] = {
        "kernels": partial(both_ways, *sparse),
        "dense NumPy": partial(both_ways, *dense),
    }
    race(f"Eq. 5 forward and backward, 512 users, {preset}", sides, 9)


def top_10(name: str) -> None:
    data = training_data(name)[0]
    ours, users, R = HardBPR(epochs=15).fit(data), np.arange(data.m), csr_matrix(data.likes)
    P, Q = ours.params["P"], ours.params["Q"]
    with threadpool_limits(1, "blas"):
        theirs = implicit.als.AlternatingLeastSquares(factors=P.shape[1], num_threads=THREADS)
    theirs.user_factors, theirs.item_factors = P, Q
    block = np.empty((128, data.n), np.float32)  # the block of `top_items` on both sets

    def bare_product() -> None:
        for start in range(0, data.m, len(block)):
            p = P[start : start + len(block)]
            np.matmul(p, Q.T, out=block[: len(p)])

    def with_one_blas_thread() -> None:
        with threadpool_limits(1, "blas"):
            theirs.recommend(users, R, N=10)

    sides = {
        "BLAS and kernel": lambda: ours.top_items(users, 10, data.likes),
        "implicit's recommend": lambda: theirs.recommend(users, R, N=10),
        "the same with one BLAS thread, as it asks": with_one_blas_thread,
        "the bare product, P @ Q.T": lambda: P @ Q.T,
        "the bare product, into one reused block": bare_product,
    }
    race(f"Masked top 10 for all users, {name}", sides, 5)


def skipgram() -> None:
    data, rng, passes = training_data()[0], np.random.default_rng(0), RSGAN().settings.seed_passes
    walks = rng.permutation(seeds.meta_path_walks(data.likes, data.links, rng))
    sentences = [[user for user in walk if user >= 0] for walk in walks.tolist()]
    vectors = {}

    def ours() -> None:
        vectors["kernel"] = seeds.embed(walks, data.m, passes, rng)

    def theirs() -> None:
        shape = {"vector_size": seeds.DIMENSIONS, "window": seeds.WINDOW, "epochs": passes}
        model = gensim.models.Word2Vec(
            sentences, sg=1, negative=5, sample=0, min_count=1, workers=THREADS, **shape
        )
        vectors["gensim"] = np.array([model.wv.get_vector(u, norm=True) for u in range(data.m)])

    race("Skip-gram on the same walks", {"kernel": ours, "gensim": theirs}, 3)
    for name, Z in vectors.items():
        votes = (seeds.nearest(Z, 30) @ data.likes).toarray()
        ndcg = validation_ndcg(partial(votes.take, axis=0))
        print(f"  {name}: its seeds' items, counted, give validation NDCG@10 {ndcg:.4f}")


def time_to_accuracy() -> None:
    data, split = training_data()

    def theirs(rate: float, penalty: float, epochs: int) -> Any:
        model = implicit.bpr.BayesianPersonalizedRanking(
            50, rate, penalty, iterations=epochs, num_threads=THREADS, random_state=0
        )
        model.fit(csr_matrix(data.likes), show_progress=False)
        return model

    def accuracy(model: Any) -> float:
        return validation_ndcg(lambda users: model.user_factors[users] @ model.item_factors.T)

    grid = product((0.01, 0.05), (0.003, 0.01, 0.03), (50, 100, 200, 400))
    goal, best = max((accuracy(theirs(*settings)), settings) for settings in grid)
    for epochs, rate, negatives in product(range(5, 61, 5), (0.2, 0.4), (4, 8)):
        ours = HardBPR(epochs=epochs, rate=rate, negatives=negatives, penalty=0.02)
        if evaluate(ours.fit(data), split.validation, split.train)["ndcg@10"] >= goal:
            break
    else:
        sys.exit(f"bpr-hard did not reach {goal:.4f}")
    sides = {
        f"bpr-hard: {epochs} epochs, rate {rate}, {negatives} draws": lambda: ours.fit(data),
        "implicit: rate {}, penalty {}, {} epochs".format(*best): lambda: theirs(*best),
    }
    race(f"Training to implicit's best validation NDCG@10, {goal:.4f}", sides, 5)


def whole_run() -> None:
    def train(name: str) -> None:
        env = os.environ | {"RSGAN_BACKEND": name, "OPENBLAS_NUM_THREADS": str(THREADS)}
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "rsgan_np.train", "lastfm", "--out", out]
            done = subprocess.run(command, env=env, check=True, capture_output=True, text=True)
        rows[name] = next(line for line in done.stdout.splitlines() if line.startswith("rsgan"))

    rows: dict[str, str] = {}
    sides = {"kernels": lambda: train("cython"), "NumPy twins": lambda: train("numpy")}
    race("python -m rsgan_np.train lastfm", sides, 3)
    for name, row in rows.items():
        print(f"  {name}: test NDCG@10 {row.split()[4]}")


PARTS: dict[str, list[Callable[[], None]]] = {
    "triplets": [triplets],
    "eq5": [partial(eq_5, "paper"), partial(eq_5, "tuned")],
    "top10": [partial(top_10, "lastfm"), partial(top_10, "epinions")],
    "skipgram": [skipgram],
    "accuracy": [time_to_accuracy],
    "whole": [whole_run],
}

if __name__ == "__main__":
    if backend.NAME != "cython" or set(sys.argv[1:]) - PARTS.keys():
        sys.exit(f"this needs the compiled kernels, and its parts are: {', '.join(PARTS)}")
    with threadpool_limits(THREADS):
        for part in sys.argv[1:] or PARTS:
            for benchmark in PARTS[part]:
                benchmark()
