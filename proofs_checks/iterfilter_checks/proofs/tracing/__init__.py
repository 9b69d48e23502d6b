"""Run the real code on symbolic values, and hand what it did to the proofs as formulas."""
