"""Why filtering is needed: simpler estimators against the filter, as the dimension grows."""
