"""Each study's jobs. A job that two studies list is run once."""

from collections.abc import Iterable
from dataclasses import replace

from rsgan_np.experiments.jobs import Job
from rsgan_np.experiments.models import LINK_BASELINES

FOLDS = 5
SHARES = (0.0, 0.25, 0.5, 0.75)  # of the links, or of the seeds, that are made random

TABLE_II = (
    *("popular", "random-friends", "bpr", "bpr-hard", "ease", "sbpr", "tbpr", "neumf", "ifbpr"),
    *("irgan", "cfgan", "rsgan-paper", "rsgan"),
)
ABLATION = {
    "bpr-hard": "no friends",
    "random-friends": "random friends",
    "explicit-friends": "explicit friends",
    "seeded-friends": "seeded friends",
    "rsgan-frozen": "frozen generator",
    "rsgan-no-h": "full model without H",
    "rsgan": "full model",
}

# What is made random -> model -> its job at each of the shares.
UNRELIABLE = {
    "links": {
        model: [Job("unreliable", model, random_links=share) for share in SHARES]
        for model in ("explicit-friends", "rsgan-frozen", "rsgan")
    },
    "seeds": {
        model: [Job("unreliable", model, random_seeds=share) for share in SHARES]
        for model in ("rsgan-frozen", "rsgan")
    },
}

STUDIES = {
    "ranking": [Job("items", model) for model in TABLE_II],
    "new-users": [Job("new-users", model) for model in TABLE_II],
    "links": [Job("links", model) for model in (*LINK_BASELINES, "rsgan-links")],
    "ablation": [Job("items", model) for model in ABLATION],
    **{
        f"unreliable-{what}": [job for jobs in models.values() for job in jobs]
        for what, models in UNRELIABLE.items()
    },
}
MODELS = tuple(dict.fromkeys(job.model for jobs in STUDIES.values() for job in jobs))


def plan(studies: Iterable[str], models: Iterable[str], folds: int) -> list[Job]:
    """Fold by fold, so that an interrupted run leaves whole tables."""
    jobs = dict.fromkeys(job for study in studies for job in STUDIES[study] if job.model in models)
    return [replace(job, fold=fold) for fold in range(folds) for job in jobs]
