MISTAKES = [
    ("item_step", "to_item @ to_fan", "R @ R.T / (R @ R.T).sum(1)[:, None]", "number of fans"),
    ("item_step", "to_item @ to_fan", "(to_item @ to_fan).T", "transposed"),
    ("item_step", "np.maximum(R.sum(axis=0), 1)", "R.sum(axis=0)", "division by 0"),
    ("skipgram_gradients", "np.add.at(dC, targets, ", "dC[targets] += (", "Repeated indices"),
    ("skipgram_gradients", " - y", "", "prediction minus label"),
    (
        "skipgram_gradients",
        "sigmoid(C[targets] @ Z[u]) - y",
        "y - sigmoid(C[targets] @ Z[u])",
        "sign",
    ),
    ("skipgram_gradients", "return dZ,", "return dZ[u],", "shape"),
    ("nearest_users", "axis=1, keepdims", "keepdims", "length of each"),
]
