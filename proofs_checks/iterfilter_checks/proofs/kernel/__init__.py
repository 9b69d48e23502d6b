"""The proof checker. It knows sums, induction and substitution, and nothing about filtering."""
