"""Run a candidate on the adversaries' instances, judge what it returns, shrink what fails, and report."""
