MISTAKES = [
    ("discriminator_gradient", " + ds_fake @ fake", "", "half of the loss"),
    ("discriminator_gradient", " / len(real)", "", "3 times"),
    ("generator_gradient", "(sigmoid(s) - 1)", "-sigmoid(s)", "saturating"),
    ("generator_gradient", "dy @ noise", "dy.sum()", "with the width"),
    ("best_belief", "+ fakes * ", "+ ", "derivative"),
]
