"""Forward and backward passes: arrays in, arrays out. `dx` is the gradient of the loss by `x`."""
