"""Saved models: writing them, reading them, and converting those of earlier releases."""
