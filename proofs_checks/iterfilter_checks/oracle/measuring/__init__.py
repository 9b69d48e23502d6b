"""`measure`: the worst that can be forced on a candidate that claims nothing, and the claim that it then passes."""
