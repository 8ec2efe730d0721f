"""Measuring a recommender: metrics, the protocol, comparison, tuning and plots."""
