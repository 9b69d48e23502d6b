"""Rigorous measurement. Every quantity is an exact rational, or an interval that provably contains the true value.

Nothing here uses the reference's arithmetic, so a fault there cannot hide itself.
"""
