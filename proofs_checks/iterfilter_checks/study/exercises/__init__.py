"""Exercises on the lecture, marked by the oracle and the claims' checks."""
