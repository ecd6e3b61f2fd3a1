"""Exercises: checking one answer, and grading a class."""
