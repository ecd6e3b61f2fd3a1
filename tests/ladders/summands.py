"""What the tests of sum, cumsum and histogram share."""

import numpy as np
import pytest

import course_lib as cl
from course_lib.ladders.catalogue import find_operation
from course_lib.ladders.problems import Problem

ON_GPU = pytest.mark.gpu


def rungs_of(operation):
    return [rung.name for rung in find_operation(operation).rungs.values() if rung.exact]


def lengths(random, *edges):
    """One, both sides of each edge, and some at random."""
    near = [edge + step for edge in edges for step in (-1, 0, 1)]
    return [1, 2, *near, *random.integers(3, 20_000, 3)]


def view_of(x, offset, margin):
    """x on the device, `offset` elements past an aligned address, with `margin` on both sides."""
    padded = np.concatenate([np.full(offset, margin), x, np.full(17, margin)])
    return cl.to_device(padded, x.dtype)[offset : offset + x.size]


def assert_right(operation, result, x):
    Problem(find_operation(operation), (x.size,), [x]).error_of(operation, result)
