MISTAKES = [
    ("voted_scores", " * candidates", "", "Only a candidate"),
    ("voted_scores", "np.exp(f @ theta)", "softmax_forward(f @ theta)", "not divided"),
    ("list_gradient", "y * listed", "y", "does not count"),
    ("list_gradient", "y.sum(axis=1, keepdims=True) * ", "", "number of listed"),
    ("list_gradient", "[-k]", "[0]", "shortlist only"),
    ("vote_gradients", "dw * w", "dw", "slope, w"),
]
