from typing import Any

import numpy as np

from course_lib.exercises.spec import Exercise, sectors_per_request

SHAPES = [(0, 1, 8), (5, 2, 16), (1, 5, 40), (9, 3, 64)]


def inputs(
    random: np.random.Generator, position: int, kv_heads: int, head_dim: int
) -> dict[str, Any]:
    k, v = random.normal(size=(2, kv_heads, head_dim))
    k_cache, v_cache = random.normal(size=(2, position + 3, kv_heads, head_dim))
    return {"k": k, "v": v, "k_cache": k_cache, "v_cache": v_cache}


def appended(
    k: np.ndarray, v: np.ndarray, k_cache: np.ndarray, v_cache: np.ndarray, position: int
) -> dict[str, np.ndarray]:
    keys, values = k_cache.astype(np.float16), v_cache.astype(np.float16)
    keys[position], values[position] = k, v
    return {"k_cache": keys, "v_cache": values}


def stored_at(start: int, new: np.ndarray, k_cache: np.ndarray) -> dict[str, np.ndarray]:
    keys = k_cache.astype(np.float16)
    keys.reshape(-1)[start : start + new.size] = new.ravel()
    return {"k_cache": keys}


def truncated(x: np.ndarray) -> np.ndarray:
    nearest = x.astype(np.float16)
    return np.where(np.abs(nearest) > np.abs(x), np.nextafter(nearest, np.float16(0)), nearest)


EXERCISE = Exercise(
    launcher="void append_kv(const float* k, const float* v, __half* k_cache, __half* v_cache, "
    "int position, int kv_heads, int head_dim)",
    sizes=[dict(zip(("position", "kv_heads", "head_dim"), each, strict=True)) for each in SHAPES],
    inputs=inputs,
    reference=appended,
    tolerance=lambda: 0,
    mistakes={
        "Every token goes into row 0, over the first token's. Skip `position` whole rows.": (
            lambda k, v, k_cache, v_cache: appended(k, v, k_cache, v_cache, 0)
        ),
        "The keys were stored in both caches.": (
            lambda k, k_cache, v_cache, position: appended(k, k, k_cache, v_cache, position)
        ),
        "The row starts too early. Each position takes kv_heads * head_dim elements of a cache, "
        "and not head_dim.": lambda k, k_cache, position, head_dim: stored_at(
            position * head_dim, k, k_cache
        ),
        "Only the first KV head is stored. Each of k and v has kv_heads * head_dim "
        "elements.": lambda k, k_cache, position: stored_at(position * k.size, k[0], k_cache),
        "The numbers are rounded towards zero, so they are too small on average. __float2half "
        "rounds to the nearest value.": lambda k, v, k_cache, v_cache, position: appended(
            truncated(k), truncated(v), k_cache, v_cache, position
        ),
    },
    budgets=[sectors_per_request(4)],
    hints=[
        "One row of a cache holds all the KV heads of one token: kv_heads * head_dim numbers.",
        "The last block may have more threads than the row has numbers. __float2half rounds.",
    ],
)
