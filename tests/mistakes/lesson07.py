MISTAKES = [
    ("offer_gradients", " / np.where(w > 0, w, 1)", "", "1 / w, is missing"),
    ("offer_gradients", "np.where(w > 0, w, 1)", "w", "division by 0"),
    ("generator_gradients", " * (1 - mask)", "", "mask is missing"),
    ("generator_gradients", "x_uz - x_ui", "x_ui - x_uz", "argument is reversed"),
    ("generator_gradients", "-sigmoid", "sigmoid", "sign is wrong"),
    ("generator_gradients", " / tau\n    dlog_H", "\n    dlog_H", "item's draw lacks"),
    ("generator_gradients", " / tau\n    return", "\n    return", "1 / tau of its own"),
    ("item_logits", " * (1 - mask)", "", "no chance at all"),
]
