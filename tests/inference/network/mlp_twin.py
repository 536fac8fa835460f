"""The MLP and its loss in ordinary PyTorch: the reference for inference/network/mlp.h and models/mixture.h."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from tests.inference.network.twin import FlatModule


@dataclass(frozen=True, kw_only=True)
class MlpShape:
    """The C++ MlpShape, field for field."""

    summary: int
    features: int
    outputs: int
    steps: int
    width: int
    hidden: int
    blocks: int
    step_width: int
    step_hidden: int
    note: int


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.expand = nn.Linear(width, hidden)
        self.contract = nn.Linear(hidden, width)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.contract(functional.gelu(self.expand(x)))


class MlpTwin(FlatModule):
    """Maps [batch, summary] and [batch, steps, features] to [batch, steps, outputs], for the given steps or for all."""

    def __init__(self, shape: MlpShape, steps: Sequence[int] | None = None) -> None:
        super().__init__()
        self.shape = shape
        self.steps = None if steps is None else torch.tensor(steps)
        self.summary = nn.Linear(shape.summary, shape.width)
        self.encoder = nn.Sequential()
        for _ in range(shape.blocks):
            self.encoder.extend([FeedForward(shape.width, shape.hidden), nn.LayerNorm(shape.width)])
        self.context = nn.Linear(shape.width, shape.step_width + shape.steps * shape.note)
        self.features = nn.Linear(shape.features, shape.step_width)
        self.decoder = FeedForward(shape.step_width, shape.step_hidden)
        self.head = nn.Linear(shape.step_width, shape.outputs)

    def forward(self, summaries: Tensor, features: Tensor) -> Tensor:
        width, note = self.shape.step_width, self.shape.note
        context = self.context(self.encoder(self.summary(summaries)))
        notes = context[:, width:].reshape(-1, self.shape.steps, note)
        if self.steps is not None:
            notes = notes.index_select(1, self.steps)
        rows = self.features(features) + context[:, None, :width] + functional.pad(notes, (0, width - note))
        return self.head(self.decoder(rows))


@dataclass(frozen=True, kw_only=True)
class Ingredients:
    """What a forecast is mixed from."""

    of_load: Tensor  # [batch, 1, smoothings]
    of_seasons: Tensor  # [batch, seasons, smoothings]
    levels: Tensor  # [batch, 1, levels]
    changes: Tensor  # [batch, steps, seasons]


def mixture_loss(outputs: Tensor, given: Ingredients, truth: Tensor, quantiles: Tensor) -> Tensor:
    """The mean of Mixture::Loss. `truth` is [batch, steps, 1], and the second of `quantiles` is the median."""
    weight_per_output, largest_log_gap, median_weight = 0.15, 9, 3
    sizes = [1, given.changes.shape[-1], given.of_load.shape[-1], given.levels.shape[-1], len(quantiles) - 1]
    offset, to_seasons, to_smoothings, to_levels, log_gaps = outputs.split(sizes, -1)
    unexplained = given.of_load - weight_per_output * to_seasons @ given.of_seasons
    terms = torch.cat([to_seasons * given.changes, to_smoothings * unexplained, to_levels * given.levels], -1)
    median = offset + weight_per_output * terms.sum(-1, keepdim=True)
    gaps = (log_gaps - 1).clamp(max=largest_log_gap).exp()
    above = gaps[..., 1:].cumsum(-1)

    with torch.no_grad():
        changes = given.changes - weight_per_output * to_smoothings @ given.of_seasons.mT
        slopes = sum(part.abs().sum(-1, keepdim=True) for part in (changes, unexplained, given.levels))
        share = (1 + (above[..., 1:2] + weight_per_output * slopes / 2) / 4) ** -0.7

    # The median answers to its own loss alone.
    held = truth - median.detach()
    shortfall = torch.cat([held + gaps[..., :1], median_weight * (truth - median), held - above], -1)
    return (share * torch.maximum(quantiles * shortfall, (quantiles - 1) * shortfall)).sum(-1).mean()
