"""Adversaries that know the ground truth: a small random recipe, expanded with NumPy into an Instance."""
