MISTAKES = [
    ("quad_gradients", "d_zj - d_iz", "d_zj", "force down from i"),
    ("quad_gradients", "d_zj - d_iz", "-d_iz", "force up from j"),
    ("quad_gradients", "d_zj - d_iz", "d_zj + d_iz", "with a minus sign"),
    ("quad_gradients", "-ij * sigmoid", "0 * sigmoid", "third comparison"),
    ("quad_gradients", " + lam * q_z", "", "penalty is missing"),
    ("quad_gradients", "return dp", "return -dp", "sign is wrong"),
    ("score_slopes", "d_zj - d_iz", "d_zj + d_iz", "sum to zero"),
    ("soft_item_gradient", "dx_uz * x", "-dx_uz * x", "sign is wrong"),
    ("soft_item_gradient", "z @ x - x[i]", "x[i] - z @ x", "argument is reversed"),
]
