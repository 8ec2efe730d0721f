"""Who likes what and who knows whom, with the ids that the user's files gave them."""

from dataclasses import dataclass
from difflib import get_close_matches

from rsgan_np.arrays import Sparse
from rsgan_np.errors import InputError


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

    @property
    def m(self) -> int:
        return len(self.user_ids)

    @property
    def n(self) -> int:
        return len(self.item_ids)

    def find_user(self, user_id: str) -> int:
        if user_id not in self.user_ids:
            raise unknown("user", user_id, self.user_ids)
        return self.user_ids.index(user_id)

    def __repr__(self) -> str:
        return (
            f"{self.name}: {self.m:,} users, {self.n:,} items, "
            f"{self.likes.nnz:,} likes, {self.links.nnz:,} links"
        )
