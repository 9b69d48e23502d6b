"""An instance, what a candidate promises about it, and what the candidate returns."""
