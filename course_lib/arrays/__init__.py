"""matmul and vector_add, for host and device arrays."""
