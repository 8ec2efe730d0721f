"""The protocol for suggesting friends: that for items, with the users in the items' place."""

from typing import Any

from rsgan_np.data.matching import dataset_of
from rsgan_np.data.splits import Split, split_pairs
from rsgan_np.errors import InputError, arg
from rsgan_np.evaluation.task import Task
from rsgan_np.tasks.links.base import LinkModel, friendships, links_of


class Links(Task):
    """Suggesting friends. Both directions of a friendship fall in the same part of a split."""

    prefix, kind, baseline, pairs = "links/", LinkModel, "adamic-adar", "links"

    def divide(self, data: Any, by: str | None, **options: Any) -> Split:
        data = dataset_of(data, self.need_likes)
        given = data.given or any(options.get(name) is not None for name in ("test", "validation"))
        if by not in (None, "random") or options["last"] != 1 or given:
            raise InputError(
                f"links are split at random: leave out {arg('split')}, {arg('last')} and "
                f"{arg('test')}, which are about likes"
            )
        links = self.view(data).likes
        chosen = split_pairs(
            friendships(links), options["fold"], options["test_share"], options["seed"]
        )
        parts = chosen.train, chosen.validation, chosen.test
        train, validation, test = (links_of(part, links) for part in parts)
        return Split(train, validation, test, task=self.kind.TASK, data_size=links.nnz)
