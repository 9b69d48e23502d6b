"""Judge one answer: with its ground truth (`check_run`) or without (`audit_mean`)."""
