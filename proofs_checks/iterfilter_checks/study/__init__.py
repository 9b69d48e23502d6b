"""Material for studying the lecture: explained runs, named examples, pictures and exercises."""
