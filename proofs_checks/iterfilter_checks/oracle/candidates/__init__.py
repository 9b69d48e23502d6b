"""Run a function or a program in a process of its own, under a time limit."""
