"""The reproduce command in a short form, its cache, and the arithmetic of its studies."""

import json
import re
from dataclasses import replace
from multiprocessing import active_children
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import ttest_rel

from rsgan_np import backend, registry, reproduce, train
from rsgan_np.arrays import binary_matrix, pairs_of, row_sizes
from rsgan_np.data.splits import split_pairs
from rsgan_np.data.toy import toy
from rsgan_np.errors import InputError
from rsgan_np.experiments import cache, fingerprint, measures, workers
from rsgan_np.experiments.hardships import MisledRSGAN, with_new_users, with_random_links
from rsgan_np.experiments.jobs import Job
from rsgan_np.experiments.results import paired, won_back
from rsgan_np.experiments.studies import MODELS, STUDIES, plan
from rsgan_np.model.rsgan import RSGAN

DATA = toy()


def run(out, options):
    return reproduce.main(["toy", "--out", str(out), *options.split()])


def numbers(out):
    return json.loads((out / "results.json").read_text())


@pytest.fixture
def short(monkeypatch):
    """Runs jobs in this process, on small models. Returns the list of those that ran."""
    ran = []

    def in_process(paths, data, count):
        for job, path in paths.items():
            ran.append(job)
            yield job, workers.attempt(job, data, path)

    few = {"epochs": 3}
    small = few | {"seed_passes": 1, "pretrain_epochs": 2, "hidden": 8, "generator_start": 1}
    settings = {"rsgan": small, "bpr-hard": few, "explicit-friends": few}
    monkeypatch.setattr(registry, "OVERRIDES", {"toy": settings})
    monkeypatch.setattr(workers, "run", in_process)
    return ran


def test_workers_give_the_numbers_of_train_with_refit(tmp_path):
    assert run(tmp_path, "--studies ranking --models bpr-hard --folds 2") == 0
    train.main(["toy", "--model=bpr-hard", "--refit", "--fold=1", f"--out={tmp_path}/one"])
    expected = json.loads((tmp_path / "one" / "metrics.json").read_text())
    job = numbers(tmp_path)["jobs"][1]
    assert (job["fold"], job["epoch"], job["test"]) == (1, expected["epoch"], expected["test"])
    assert not active_children()


def test_a_dead_worker_loses_no_other_job(tmp_path):
    jobs = [Job("items", "popular", fold) for fold in range(3)]
    ending = workers.run({job: tmp_path / cache.file_name(job, DATA) for job in jobs}, DATA, 1)
    assert next(ending) == (jobs[0], None)
    (worker,) = active_children()
    worker.kill()
    worker.join()
    rest = dict(ending)
    assert "died" in rest[jobs[1]] and rest[jobs[2]] is None
    assert len(list(tmp_path.iterdir())) == 2


def test_every_study_in_a_short_form(tmp_path, short):
    assert run(tmp_path, "--folds 1 --models rsgan rsgan-frozen bpr-hard adamic-adar") == 0
    assert len(short) == len(set(short)) == 3 + 2 + 1 + 2 * 7  # studies share their jobs
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    headings = "Table I:|Table II:|Figure 2|Figure 3|Section IV-C|Figure 4|Simulated new users"
    for heading in f"{headings}|Table III|Ablation|Unreliable links|Unreliable seeds".split("|"):
        assert f"## {heading}" in report
    shown = set(re.findall(r"\((\S+\.png)\)", report))
    assert "taste_mates.png" in shown and shown == {file.name for file in tmp_path.glob("*.png")}
    for comparison in numbers(tmp_path)["comparisons"]:  # on one fold, the two means are one
        assert comparison["over_users"][0] == pytest.approx(comparison["over_folds"][0], abs=1e-6)
    assert numbers(tmp_path)["comparisons"]


def test_it_resumes_and_reports_all_that_is_valid(tmp_path, short):
    run(tmp_path, "--studies links --models adamic-adar --folds 2")
    first, _ = sorted((tmp_path / "jobs").iterdir())
    first.write_bytes(first.read_bytes()[:50])
    run(tmp_path, "--studies links --models adamic-adar --folds 3")
    assert [job.fold for job in short] == [0, 1, 0, 2]
    run(tmp_path, "--studies ablation --models bpr-hard --folds 1")
    run(tmp_path, "--report --studies links ablation")
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert len(short) == 5 and "| adamic-adar | 3 |" in report and "(`bpr-hard`) | 1 |" in report

    registry.OVERRIDES["toy"]["bpr-hard"] = {"epochs": 2}
    run(tmp_path, "--report --studies links ablation")
    assert {job["model"] for job in numbers(tmp_path)["jobs"]} == {"adamic-adar"}
    run(tmp_path, "--studies ablation --models bpr-hard --folds 1")
    assert len(short) == 6 and numbers(tmp_path)["jobs"][0]["settings"]["epochs"] == 2


def test_a_failing_job_loses_no_other(tmp_path, short):
    registry.OVERRIDES["toy"]["bpr-hard"] = {"epochs": 3, "rate": 1e9}
    assert run(tmp_path, "--studies ablation --models bpr-hard explicit-friends --folds 1") == 1
    assert [job["model"] for job in numbers(tmp_path)["jobs"]] == ["explicit-friends"]
    assert "diverged" in numbers(tmp_path)["failed"][0]["error"]


@pytest.mark.parametrize(
    "options", ["--folds 6", "--jobs 0", "--models x", "--studies links --models bpr", "--report"]
)
def test_bad_options_write_nothing(tmp_path, options):
    with pytest.raises(InputError):
        run(tmp_path, options)
    assert not list(tmp_path.iterdir())


def test_data_split_and_back_end_each_change_the_key(monkeypatch):
    def key(data, fold=0):
        return cache.file_name(Job("items", "popular", fold), data).split("_")[-1]

    u, i = pairs_of(DATA.likes)
    moved = replace(DATA, likes=binary_matrix(u, (i + 1) % DATA.n, DATA.likes.shape))
    friendless = replace(DATA, links=binary_matrix([], [], DATA.links.shape))
    keys = [key(DATA), key(DATA, 1), key(moved), key(friendless)]
    assert key(toy()) == keys[0]
    monkeypatch.setattr(backend, "NAME", "another")
    assert len({*keys, key(DATA)}) == 5


WATCHED = {"bpr": "items", "popular": "items", "rsgan": "items", "cdae": "links"}


@pytest.mark.parametrize(
    "module, old, new, voided",
    [
        ("baselines.bpr", '"""BPR', '# A comment.\n\n"""Our BPR', ""),
        ("baselines.popular", "axis=0", "\n    axis = 0,\n", ""),
        ("baselines.popular", "axis=0", "axis=1", "popular"),
        ("experiments.report", "Table", "Tab", ""),
        ("registry", "MODELS", "ALL", ""),
        ("model.adversary", "self.generator", "self.g", "rsgan"),
        ("model.settings", "    tau: ", "    heat: ", ""),  # the settings themselves are in the key
        ("model.discriminator", "argmax", "argmin", "bpr rsgan"),
        ("layers.cdae", "sigmoid(", "-sigmoid(", "rsgan cdae"),
        ("evaluation.protocol", "CHECKS = ", "CHECKS = 1 + ", "bpr popular rsgan cdae"),
    ],
)
def test_an_edit_voids_just_the_results_that_depend_on_it(monkeypatch, module, old, new, voided):
    def keys():
        return {model: cache.file_name(Job(task, model), DATA) for model, task in WATCHED.items()}

    before, sources, module = keys(), fingerprint.sources(), f"rsgan_np.{module}"
    assert old.encode() in sources[module]
    monkeypatch.setitem(sources, module, sources[module].replace(old.encode(), new.encode()))
    monkeypatch.setattr(fingerprint, "dependencies", fingerprint.dependencies.__wrapped__)
    assert {model for model, key in keys().items() if key != before[model]} == set(voided.split())


def test_the_key_reaches_the_kernels_in_use():
    reached = {module for module, _ in fingerprint.dependencies(measures.measure, RSGAN)}
    assert {backend.top_k.__module__, backend.gather_items.__module__} <= reached


def test_every_job_can_be_set_up_and_has_its_own_file():
    jobs = plan(STUDIES, MODELS, 1)
    assert len({cache.file_name(job, DATA) for job in jobs}) == len(jobs)
    assert set(registry.MODELS) <= set(MODELS)


def test_new_users_keep_three_items_and_the_others_keep_all():
    before = split_pairs(DATA.likes)
    after, new = with_new_users(before, np.random.default_rng(0))
    assert new.sum() == DATA.m // 4 and set(row_sizes(after.train)[new]) == {3}
    assert after.validation[new].nnz == 0
    assert (after.train + after.validation + after.test != DATA.likes).nnz == 0
    assert (after.train[~new] != before.train[~new]).nnz == 0
    assert (after.test[~new] != before.test[~new]).nnz == 0


@pytest.mark.parametrize("share", [0, 0.25, 0.75])
@pytest.mark.parametrize("mutual", [True, False])
def test_the_asked_share_of_links_is_replaced(share, mutual):
    u, v = pairs_of(DATA.links)
    links = DATA.links if mutual else binary_matrix(u[u < v], v[u < v], DATA.links.shape)
    noisy = with_random_links(links, share, np.random.default_rng(0))
    assert noisy.multiply(links).sum() / links.nnz == pytest.approx(
        1 - share, abs=0.02 * bool(share)
    )
    assert noisy.nnz == pytest.approx(links.nnz, rel=0.02) and not noisy.diagonal().any()
    assert ((noisy != noisy.T).nnz == 0) == mutual


def test_half_of_the_seeds_are_replaced():
    clean, noisy = (
        model.find_seeds(DATA, np.random.default_rng(0))
        for model in (RSGAN(seed_passes=1), MisledRSGAN(seed_passes=1, random_seeds=0.5))
    )
    assert 0.5 <= noisy.multiply(clean).sum() / clean.nnz < 0.55  # chance puts a few back


def test_overlaps_on_paper(monkeypatch):
    monkeypatch.setattr(measures, "TOP_FRIENDS", 1)
    logits = np.array([[-np.inf, 2, 1], [2, -np.inf, 1], [1, 2, -np.inf]], np.float32)
    seeds = binary_matrix([0, 0, 1, 2], [1, 2, 2, 0], (3, 3))
    model = SimpleNamespace(
        generator=SimpleNamespace(S=seeds, friend_logits=lambda users: (logits[users], ())),
        data=SimpleNamespace(m=3, links=binary_matrix([1, 1], [0, 2], (3, 3))),
    )
    assert measures.friends_of(model) == {
        "seeds_kept": 1 / 4,
        "explicit_kept": 1 / 2,
        "not_seeds": pytest.approx(2 / 3),
        "users_by_followers": [1, 1, 1],
    }


def folds_of(scores):
    return {
        fold: {
            "test": {"ndcg@10": np.mean(row)},
            "by_user": {"users": range(len(row)), "ndcg@10": row},
        }
        for fold, row in enumerate(scores)
    }


def test_paired_intervals_are_those_of_a_paired_t_test_on_the_shared_folds():
    a, b = np.random.default_rng(0).random((2, 5, 30))
    pair = paired(folds_of(a), folds_of(b[:3]))
    for over, axis in ("over_folds", 1), ("over_users", 0):
        mean, half = pair[over]
        expected = ttest_rel(a[:3].mean(axis), b[:3].mean(axis)).confidence_interval()
        assert (mean - half, mean + half) == pytest.approx(expected)


def test_share_won_back():
    clean, frozen, full = (folds_of([[score]]) for score in (0.3, 0.2, 0.225))
    assert won_back(clean, frozen, full) == pytest.approx(0.25)
    assert won_back(frozen, clean, full) is None
