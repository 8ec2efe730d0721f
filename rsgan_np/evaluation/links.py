"""The protocol for suggesting friends: that for items, with the users in the items' place."""

from rsgan_np.data.dataset import Dataset
from rsgan_np.data.splits import Split, split_pairs
from rsgan_np.errors import InputError, arg
from rsgan_np.evaluation.task import Task
from rsgan_np.tasks.link_model import LinkData, LinkModel, friendships, links_of, users_as_items


class Links(Task):
    """Suggesting friends. Both directions of a friendship fall in the same part of a split."""

    prefix, kind, baseline, pairs = "links/", LinkModel, "adamic-adar", "links"

    def view(self, data: Dataset) -> LinkData:
        return users_as_items(data)

    def split(self, data: Dataset, fold: int, seed: int) -> Split:
        if self.by not in (None, "random") or self.last != 1 or data.given:
            raise InputError(
                f"links are split at random: leave out {arg('split')}, {arg('last')} and "
                f"{arg('test')}, which are about likes"
            )
        links = self.view(data).likes
        parts = split_pairs(friendships(links), fold, self.test_share, seed)
        return Split(*(links_of(x, links) for x in (parts.train, parts.validation, parts.test)))
