"""Suggesting friends. Start with rsgan.py."""
