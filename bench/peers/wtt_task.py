"""The peers' side of wtt_task.cc."""

from collections.abc import Callable

import torch
from torch import Tensor
from worker import Worker

from tests.inference.network.twin import FlatModule, Shape, Twin


class WttTask:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._shape = Shape(**worker.task["shape"])

    def twin(self, *, training: bool) -> FlatModule:
        twin = Twin(self._shape)
        twin.skip_unread_tokens()
        return twin

    def inputs(self, batch: int) -> dict[str, Tensor]:
        return {"windows": self._worker.samples("windows", batch, self._shape.variates)}

    def loss(self, twin: FlatModule, batch: int) -> Callable[[], Tensor]:
        windows = self.inputs(batch)["windows"]
        truth = self._worker.samples("truth", batch, self._shape.targets, 1)
        levels = torch.tensor(self._worker.task["quantiles"]).unsqueeze(-1)

        def pinball_loss() -> Tensor:
            """Unlike the twin's, it spends nothing on unknown truths, as there are none here."""
            shortfall = truth - twin(windows).unflatten(-1, (len(levels), -1))
            return torch.maximum(levels * shortfall, (levels - 1) * shortfall).mean()

        return pinball_loss

    def forecast_flop(self) -> int:
        """The linear maps and the TCN. The wavelet and attention's own sums are left out."""
        shape = self._shape
        tokens, targets, width = shape.variates, shape.targets, shape.width
        as_key, as_query = 2 * width * width, 2 * width * (width + shape.feed_forward)
        encoder = shape.layers * tokens * as_key + ((shape.layers - 1) * tokens + targets) * as_query
        taps, channels = 2 + 4 + 6, 4
        tcn = taps * channels * (1 + channels) + 2 * 3 * channels if shape.tcn else 0
        return int(2 * (tokens * shape.lookback * (tcn + width) + encoder + targets * width * shape.outputs))

    def training_flop(self) -> int:
        """Backward has two products for each of the forward pass, as even the first follows the wavelet's weights."""
        return 3 * self.forecast_flop()
