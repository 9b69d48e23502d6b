"""The result of a run, as data and for people and machines."""
