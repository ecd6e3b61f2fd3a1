"""Finds the GPU and the compilers, chooses a back end, and builds and runs programs."""
