"""A GPT: its forward pass, its backward pass and its training step.

An activation has a row for each token. d_name is the loss's gradient with respect to name. Each
part returns its result, and a function that takes that result's gradient back to its input.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib.gpt.config import Config
from course_lib.gpt.kernels import Kernels
from course_lib.gpt.text import as_targets, as_tokens
from course_lib.gpt.weights import Branch, Weights

Backward = Callable[[Any], Any]


def attend(k: Kernels, x: Any, w: Branch, dw: Branch, heads: Any) -> tuple[Any, Backward]:
    """Each token gathers what it wants from those before it."""
    normed = k.layer_norm(x, w.gain, w.bias)
    qkv = k.split_heads(k.matmul(normed, w.inward), (3, *heads))
    gathered = k.attention(qkv)
    merged = k.merge_heads(gathered)
    y = k.vector_add(x, k.matmul(merged, w.outward))

    def backward(dy: Any) -> Any:
        k.matmul_tn(merged, dy, out=dw.outward)
        d_gathered = k.split_heads(k.matmul_nt(dy, w.outward), heads)
        d_qkv = k.merge_heads(k.attention_backward(qkv, gathered, d_gathered))
        k.matmul_tn(normed, d_qkv, out=dw.inward)
        d_normed = k.matmul_nt(d_qkv, w.inward)
        return k.vector_add(dy, k.layer_norm_backward(x, w.gain, d_normed, dw.gain, dw.bias))

    return y, backward


def think(k: Kernels, x: Any, w: Branch, dw: Branch) -> tuple[Any, Backward]:
    """Each token works on its own row."""
    normed = k.layer_norm(x, w.gain, w.bias)
    wide = k.matmul(normed, w.inward)
    bent = k.gelu(wide)
    y = k.vector_add(x, k.matmul(bent, w.outward))

    def backward(dy: Any) -> Any:
        k.matmul_tn(bent, dy, out=dw.outward)
        d_wide = k.gelu_backward(wide, k.matmul_nt(dy, w.outward))
        k.matmul_tn(normed, d_wide, out=dw.inward)
        d_normed = k.matmul_nt(d_wide, w.inward)
        return k.vector_add(dy, k.layer_norm_backward(x, w.gain, d_normed, dw.gain, dw.bias))

    return y, backward


class Network:
    """The arithmetic alone, on whichever arrays its kernels use."""

    def __init__(self, config: Config, kernels: Kernels, weights: ArrayLike) -> None:
        self.config, self.kernels, self.steps = config, kernels, 0
        self.weights = Weights(config, kernels.place(weights))
        self.gradients = Weights(config, kernels.empty((config.weight_count,)))
        self.moments = [kernels.place(np.zeros(config.weight_count, np.float32)) for _ in range(2)]

    def forward(self, tokens: Any) -> tuple[Any, Backward]:
        """After each token, the probability of each symbol."""
        k, w, dw, config = self.kernels, self.weights, self.gradients, self.config
        tokens = as_tokens(tokens, config, k.place)
        batch, length = tokens.shape
        heads = batch, config.heads, length, config.width // config.heads

        x, way_back = k.embed(tokens, w.symbols, w.positions), []
        for layer, d_layer in zip(w.layers, dw.layers, strict=True):
            x, attend_backward = attend(k, x, layer[0], d_layer[0], heads)
            x, think_backward = think(k, x, layer[1], d_layer[1])
            way_back += [attend_backward, think_backward]
        normed = k.layer_norm(x, w.gain, w.bias)
        probabilities = k.softmax(k.matmul(normed, w.readout))

        def backward(d_logits: Any) -> None:
            k.matmul_tn(normed, d_logits, out=dw.readout)
            d_normed = k.matmul_nt(d_logits, w.readout)
            dx = k.layer_norm_backward(x, w.gain, d_normed, dw.gain, dw.bias)
            while way_back:
                dx = way_back.pop()(dx)
            k.embed_backward(tokens, dx, dw.symbols, dw.positions)

        return probabilities, backward

    def loss(self, tokens: Any, targets: Any, *, with_gradients: bool = False) -> Any:
        """The mean of -log(the probability given to each target). It does not wait."""
        k = self.kernels
        targets = as_targets(targets, tokens, self.config, k.place)
        probabilities, backward = self.forward(tokens)
        losses, d_logits = k.cross_entropy(probabilities, targets)
        if with_gradients:
            backward(d_logits)
        return k.sum(losses)

    def step(self, tokens: Any, targets: Any, rate: float, decay: float = 0.1) -> Any:
        """Learns from one batch, and returns its loss."""
        loss = self.loss(tokens, targets, with_gradients=True)
        self.steps += 1
        weights, gradients = self.weights.flat, self.gradients.flat
        self.kernels.adamw(weights, gradients, self.moments, rate, decay, self.steps)
        return loss
