"""Measuring a recommender: metrics, the protocol, and plots."""
