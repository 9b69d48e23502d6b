"""Choose the next instance, from what the candidate has answered so far."""
