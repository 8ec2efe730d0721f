"""Predicting ratings. Start with rsgan.py."""
