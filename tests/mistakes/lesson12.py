MISTAKES = [
    ("train_bpr", "0.01 * rng", "0 * rng", "not at zero"),
    ("train_bpr", "return P @ Q.T", "return P @ Q.T / 0", "first step"),
    ("seeded_friends", "T @ T @ T", "T**3", "not T ** 3"),
    ("seeded_friends", "return S", "return S.T", "ones in the columns"),
    ("train_quads", "R, S, log_H", "R, S[::-1], log_H", "own user"),
    ("pretrain", "np.log(S.mean() / (1 - S.mean()))", "0.0", "b_out"),
    ("play", "epoch >= GAME_START", "False", "not learning"),
    ("play", "CIRCLE, DIVERSITY", "CIRCLE, -DIVERSITY", "mode collapse"),
    ("rsgan", "evidence(early, A", "evidence(R, A", "has not seen"),
    ("rsgan", "scores[early[u]", "scores[R[u]", "not the held-back ones"),
    ("rsgan", "candidates, R)[0]", "candidates, R)", "only the one"),
]
