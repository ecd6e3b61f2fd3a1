"""A model's weights, as views of one flat array, so that one launch can update them all."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib.gpt.config import VOCABULARY, Config


class Branch(NamedTuple):
    """Half a layer's: a layer norm, a product on the way in, and one on the way out."""

    gain: Any
    bias: Any
    inward: Any
    outward: Any


class Weights:
    """Or their gradients, which are laid out the same way."""

    def __init__(self, config: Config, flat: Any) -> None:
        self.flat, self._used, width = flat, 0, config.width
        self.named: dict[str, Any] = {}
        self.symbols = self._take("symbols", VOCABULARY, width)
        self.positions = self._take("positions", config.length, width)
        self.layers = [
            (self._branch(f"attend{i}", width, 3, 1), self._branch(f"think{i}", width, 4, 4))
            for i in range(config.layers)
        ]
        self.gain, self.bias = self._take("last.gain", width), self._take("last.bias", width)
        self.readout = self._take("readout", width, VOCABULARY)

    def _take(self, name: str, *shape: int) -> Any:
        start, self._used = self._used, self._used + math.prod(shape)
        self.named[name] = self.flat[start : self._used].reshape(shape)
        return self.named[name]

    def _branch(self, name: str, width: int, wider_in: int, wider_out: int) -> Branch:
        return Branch(
            self._take(f"{name}.gain", width),
            self._take(f"{name}.bias", width),
            self._take(f"{name}.inward", width, wider_in * width),
            self._take(f"{name}.outward", wider_out * width, width),
        )


def first_weights(config: Config, seed: int) -> NDArray[np.float32]:
    """GPT-2's: small noise, and smaller on the way out of a branch, since all of those add up."""
    flat = 0.02 * np.random.default_rng(seed).standard_normal(config.weight_count, np.float32)
    for name, values in Weights(config, flat).named.items():
        if values.ndim == 1:
            values[:] = name.endswith("gain")
        elif name.endswith("outward"):
            values /= math.sqrt(2 * config.layers)
    return flat


def lively_weights(config: Config, seed: int) -> NDArray[np.float32]:
    """For checks. A new model's gains are 1, its biases 0 and its attention even: slips hide."""
    flat = np.random.default_rng(seed).standard_normal(config.weight_count, np.float32)
    for name, values in Weights(config, flat).named.items():
        if name.endswith(("inward", "outward", "readout")):
            values /= math.sqrt(len(values))
    return flat
