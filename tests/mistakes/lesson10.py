MISTAKES = [
    ("paired_interval", ", ddof=1", "", "N - 1"),
    (
        "paired_interval",
        "np.var(d, ddof=1)",
        "first.var(ddof=1) + second.var(ddof=1)",
        "subtract first",
    ),
    ("paired_interval", " / len(d)", "", "root of N"),
    ("paired_interval", "first - second", "second - first", "sign is wrong"),
    ("reported_score", "validation.mean", "test.mean", "have a say"),
]
