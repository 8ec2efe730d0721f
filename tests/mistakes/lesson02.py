MISTAKES = [
    ("bpr_slope", "-sigmoid(-x)", "sigmoid(-x)", "sign"),
    ("bpr_slope", "-sigmoid(-x)", "-sigmoid(x)", "should fade"),
    ("bpr_slope", "-sigmoid(-x)", "-np.exp(-x) / (1 + np.exp(-x))", "exp of a large number"),
    ("bpr_gradients", "np.add.at(dP, u, ", "dP[u] += (", "Repeated indices"),
    ("bpr_gradients", "-dx * p", "dx * p", "q_j enters"),
    ("bpr_gradients", " + lam * p", "", "penalty is missing"),
    ("bpr_gradients", "lam * p", "2 * lam * p", "the 2 cancels"),
    ("bpr_gradients", "return dP,", "return dP / len(u),", "0.5 times"),
    ("central_differences", "f(x - nudge)) / (2 * h)", "f(x)) / h", "one-sided"),
    ("central_differences", "(2 * h)", "h", "2 times"),
    ("bias_gradient", "b[j] - b[i]", "b[i] - b[j]", "badly wrong"),
]
