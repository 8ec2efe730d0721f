MISTAKES = [
    ("entropy_gradient", "-pi * (log_pi + entropy[:, None])", "-log_pi - 1", "through the softmax"),
    ("entropy_gradient", "entropy[:, None]", "1", "subtracts the mean"),
    ("entropy_gradient", "pi + 1e-30", "pi", "log 0"),
    ("entropy_gradient", "-np.sum", "np.sum", "sign is wrong"),
    ("floor_gradient", "entropy, 0)", "entropy, -np.inf)", "wide enough"),
    ("floor_gradient", "np.log(circle)", "circle", "logarithm of"),
    ("floor_gradient", "-diversity", "diversity", "sign is wrong"),
    ("floor_gradient", "-diversity * ", "-", "check your constants"),
    ("centred_scores", "P.mean", "P[users].mean", "which users"),
]
