"""Benchmarks: measured on a GPU, and shown from a recording where there is none."""
