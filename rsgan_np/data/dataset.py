"""Who likes what and who knows whom, with the ids that the user's files gave them."""

from dataclasses import dataclass
from difflib import get_close_matches
from unicodedata import normalize

from rsgan_np.arrays import Sparse
from rsgan_np.errors import InputError


def plain(text: str) -> str:
    """One spelling for what no one could tell apart on screen."""
    return normalize("NFC", text).replace("\xa0", " ")


def unknown(kind: str, text: str, choices: list[str]) -> InputError:
    """An error for a name that does not exist, with the nearest ones that do."""
    folded = {choice.casefold(): choice for choice in choices}
    near = [folded[match] for match in get_close_matches(text.casefold(), folded)]
    hint = "did you mean" if near else "some that exist:"
    return InputError(f"no {kind} {text!r}; {hint} {', '.join(map(repr, near or choices[:3]))}")


@dataclass(frozen=True, eq=False)
class Dataset:
    """m users and n items. Every matrix is in the format of `arrays.binary_matrix`."""

    name: str
    likes: Sparse  # (m, n): the paper's R
    links: Sparse  # (m, m): row u holds the users whom u follows, never u
    dislikes: Sparse  # (m, n): low star ratings
    known: Sparse  # (m, n): every pair in the input, liked or not; these are never recommended
    user_ids: list[str]
    item_ids: list[str]
    item_names: list[str]  # an item with no name has its id here
    report: tuple[str, ...] = ()  # what loading read, merged and dropped
    # Values (m, n), with a stored entry for each pair of `known`; None if the input had none.
    stars: Sparse | None = None
    times: Sparse | None = None

    @property
    def m(self) -> int:
        return len(self.user_ids)

    @property
    def n(self) -> int:
        return len(self.item_ids)

    def find_user(self, user_id: str) -> int:
        for spelling in (user_id, plain(user_id)):
            if spelling in self.user_ids:
                return self.user_ids.index(spelling)
        raise unknown("user", user_id, self.user_ids)

    def find_item(self, text: str) -> int:
        """The item with this id; failing that, the one with this name, in any case."""
        for spelling in (text, plain(text)):
            if spelling in self.item_ids:
                return self.item_ids.index(spelling)
        folded, names = plain(text).casefold(), self.item_names
        alike = [item for item, name in enumerate(names) if plain(name).casefold() == folded]
        matches = [item for item in alike if names[item] == text] or alike
        if not matches:
            raise unknown("item", text, names + self.item_ids)
        if len(matches) > 1:
            ids = ", ".join(repr(self.item_ids[item]) for item in matches[:10])
            raise InputError(f"{len(matches)} items are named {text!r}; give an id: {ids}")
        return matches[0]

    def __repr__(self) -> str:
        return (
            f"{self.name}: {self.m:,} users, {self.n:,} items, "
            f"{self.likes.nnz:,} likes, {self.links.nnz:,} links"
        )
