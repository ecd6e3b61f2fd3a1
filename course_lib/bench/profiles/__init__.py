"""What Nsight Compute measures of a program's kernels: live where it can run, or else recorded."""
