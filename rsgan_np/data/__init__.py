"""Data sets: the `Dataset` class, the ways to get one, and the ways to split one."""
