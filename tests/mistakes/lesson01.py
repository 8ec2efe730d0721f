MISTAKES = [
    ("metrics_of", "gains[: min(k, len(hidden))]", "gains", "than there are hidden items"),
    (
        "metrics_of",
        "gains[: min(k, len(hidden))]",
        "(1 / np.log2(np.arange(len(hidden)) + 2))",
        "more than k hits",
    ),
    ("metrics_of", "k + 1) + 1", "k + 1) + 2", "Ranks start at 1"),
    ("friend_shares", " / np.maximum(friends, 1)", "", "Those are counts"),
    ("friend_shares", "A.sum(", "A.T.sum(", "not their column"),
    ("friend_shares", "np.maximum(friends, 1)", "friends", "division by 0"),
    ("top_unseen", "-np.inf", "-1", "Scores can be negative"),
]
