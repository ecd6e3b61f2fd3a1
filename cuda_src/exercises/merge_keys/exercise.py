import numpy as np

from course_lib.exercises.spec import Exercise


def inputs(random: np.random.Generator, slices: int, width: int) -> dict[str, np.ndarray]:
    """Three or four tops lie far from zero. Of more, the first and last lie far below the rest."""
    tops = random.permutation(slices) * 0.6 + {3: 300, 4: -300}.get(slices, 0)
    if slices > 4:
        tops[[0, -1]] -= 200
    totals = random.uniform(1, 9, slices)
    sums = random.normal(size=(slices, width)) * totals[:, None]
    return {"tops": tops, "totals": totals, "sums": sums}


def joined(tops: np.ndarray, totals: np.ndarray, sums: np.ndarray, top: float) -> np.ndarray:
    """In float32, so that it overflows as a kernel does."""
    shrink = np.exp((tops - top).astype(np.float32))
    return shrink @ sums / (shrink @ totals)


EXERCISE = Exercise(
    launcher="void merge_keys(const float* tops, const float* totals, const float* sums, "
    "float* out, int slices, int width)",
    sizes=[
        {"slices": slices, "width": width}
        for slices, width in [(1, 1), (2, 5), (3, 8), (4, 33), (9, 70)]
    ],
    inputs=inputs,
    reference=lambda tops, totals, sums: {"out": joined(tops, totals, sums, tops.max())},
    mistakes={
        "The slices are added as they stand, but each measured its weights from its own top. "
        "Rescale each to one common top first.": lambda totals, sums: {
            "out": sums.sum(0) / totals.sum()
        },
        "The sums are rescaled, but the totals are not. Both are made of the same "
        "weights.": lambda tops, totals, sums: {
            "out": np.exp(tops - tops.max()) @ sums / totals.sum()
        },
        "The totals are rescaled, but the sums are not. Both are made of the same "
        "weights.": lambda tops, totals, sums: {
            "out": sums.sum(0) / (np.exp(tops - tops.max()) @ totals)
        },
        "That is the plain average of the slices' own outputs. A slice with higher scores must "
        "count for more.": lambda totals, sums: {"out": (sums / totals[:, None]).mean(0)},
        "Nothing is subtracted from the tops, so expf overflows or gives zero. Subtract the "
        "highest of them.": lambda tops, totals, sums: {"out": joined(tops, totals, sums, 0)},
        "The highest top starts from zero, so where all are far below it every factor is zero. "
        "Start it from -INFINITY.": lambda tops, totals, sums: {
            "out": joined(tops, totals, sums, tops.max(initial=0))
        },
    },
    hints=[
        "Find the highest of the tops. What would each slice have found, had it subtracted that?",
        "Slice s's total and sums are all too large by one factor, expf(top - tops[s]).",
        "Add up the rescaled totals and the rescaled sums, and divide once, at the end.",
    ],
)
