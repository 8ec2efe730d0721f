"""The paper's two other tasks, on RSGAN's hooks: predicting ratings, and suggesting friends."""
