"""What a lemma is, and how it is judged on a recorded run."""
