"""The files that students start from. `python -m rsgan_np.check N` hands out a copy."""
