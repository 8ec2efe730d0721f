"""The paper's experiments and ours. Start with studies.py, which has each one's rows and tables."""
