"""What is measured of one launch."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class KernelProfile:
    name: str
    seconds: float
    flops: float  # in FP32, and not on tensor cores
    requested_bytes: float  # of global memory, in the sectors that the warps asked for
    l2_bytes: float
    dram_bytes: float
    peak_rate: float  # FLOPs a second, at the clock that it ran at
    peak_bandwidth: float  # bytes a second
    busy: Mapping[str, float]  # each unit's throughput, as a percentage of its peak
    occupancy: float  # the achieved percentage
    stalls: Mapping[str, float]  # a warp's cycles for each instruction, by reason, longest first
    sections: Mapping[str, str]  # ncu's own tables
