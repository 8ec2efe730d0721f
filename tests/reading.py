"""What the tests of the reader share."""

from rsgan_np.arrays import pairs_of


def pairs(data, field="likes"):
    """The entries of one of a Dataset's matrices, or of any matrix of its shape, as ids."""
    right = data.user_ids if isinstance(field, str) and field == "links" else data.item_ids
    rows, columns = pairs_of(getattr(data, field) if isinstance(field, str) else field)
    return {(data.user_ids[u], right[i]) for u, i in zip(rows, columns, strict=True)}


def written(text):
    """The pairs that "ann:x,y bob:z" stands for."""
    groups = (group.split(":") for group in text.split())
    return {(user, item) for user, items in groups for item in items.split(",")}
