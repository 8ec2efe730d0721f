MISTAKES = [
    ("nth_missing", "row[k] - k", "row[k]", "not with row[k]"),
    ("nth_missing", "<= rank", "< rank", "equality counts"),
    ("gather_row", "+= v[friend]", "= v[friend]", "both weights"),
    ("gather_row", "in masked:", "in []:", "masked item"),
    ("gather_row", "v[friend] > 0", "True", "shape"),
    ("scatter_rows", "scratch[items[b, k]] = 0", "pass", "scratch array"),
]
