MISTAKES = [
    ("relaxed_draw", "(log_pi + g) / tau", "log_pi / tau + g", "divided by tau too"),
    ("relaxed_draw", "g = -np.log", "g = np.log", "two minus signs"),
    ("relaxed_draw", "(log_pi + g)", "(np.exp(log_pi) + g)", "not to p"),
    ("relaxed_draw", "s - s.max(axis=1, keepdims=True)", "s", "exp of a large number"),
    ("relaxed_gradient", " / tau", "", "1 / tau is missing"),
    ("relaxed_gradient", "dy - mean", "dy - y * dy", "Jacobian's diagonal"),
    ("relaxed_gradient", ", axis=1, keepdims=True", "", "its own mean"),
    ("relaxed_gradient", "np.sum(y * dy,", "np.mean(dy,", "weighted by y"),
    ("relaxed_gradient", "dy - mean", "mean - dy", "sign is wrong"),
    ("draw_friends", "c + g", "c - g", "finishing time"),
    ("reinforce_gradient", "(rewards - baseline)", "rewards", "baseline is missing"),
    ("reinforce_gradient", "(one_hot - pi)", "one_hot", "subtract p"),
]
