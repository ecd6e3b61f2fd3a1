"""Builds CUDA source to run on the CPU, and reads what such a run reports."""
