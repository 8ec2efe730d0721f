"""The paper's experiments and ours. Start with studies.py, which lists the jobs of each."""
