"""RSGAN itself. Start with rsgan.py, which reads like the paper's Algorithm 1."""
