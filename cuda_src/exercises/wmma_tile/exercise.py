from course_lib.exercises.spec import Exercise

EXERCISE = Exercise(
    launcher="void wmma_tile(const half* a, const half* b, float* c, int k)",
    sizes=[{"k": k} for k in (16, 32, 80)],
    inputs=lambda random, k: {"a": random.normal(size=(16, k)), "b": random.normal(size=(k, 16))},
    reference=lambda a, b: {"c": a @ b},
    mistakes={
        "Only the first 16 steps along k are summed.": lambda a, b: {"c": a[:, :16] @ b[:16]}
    },
    must_use=["mma_sync"],
    hints=[
        "load_matrix_sync takes the address of a tile's corner, and the length of the matrix's "
        "rows.",
        "Along k, A's tile moves right and B's moves down.",
    ],
)
