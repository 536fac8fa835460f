"""The peers' side of mlp_task.cc."""

from collections.abc import Callable

import torch
from torch import Tensor
from worker import Worker

from tests.inference.network.mlp_twin import Ingredients, MlpShape, MlpTwin, mixture_loss
from tests.inference.network.twin import FlatModule


class MlpTask:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._shape = MlpShape(**worker.task["shape"])
        self._trained_steps: list[int] = worker.task["trained_steps"]

    def twin(self, *, training: bool) -> FlatModule:
        return MlpTwin(self._shape, self._trained_steps if training else None)

    def inputs(self, batch: int) -> dict[str, Tensor]:
        return {
            "summaries": self._worker.samples("summaries", batch),
            "features": self._worker.samples("features", batch, self._shape.steps),
        }

    def loss(self, twin: FlatModule, batch: int) -> Callable[[], Tensor]:
        samples, steps = self._worker.samples, len(self._trained_steps)
        summaries, features = samples("summaries", batch), samples("trained_features", batch, steps)
        changes = samples("changes", batch, steps)
        ingredients = Ingredients(
            of_load=samples("of_load", batch, 1),
            of_seasons=samples("of_seasons", batch, changes.shape[-1]),
            levels=samples("levels", batch, 1),
            changes=changes,
        )
        truth, quantiles = samples("truth", batch, steps), torch.tensor(self._worker.task["quantiles"])
        return lambda: mixture_loss(twin(summaries, features), ingredients, truth, quantiles)

    def forecast_flop(self) -> int:
        return self._flop(self._shape.steps, on_inputs=1, on_activations=1)

    def training_flop(self) -> int:
        """Backward has a product for each map's weights, and one for its input unless that is the network's."""
        return self._flop(len(self._trained_steps), on_inputs=2, on_activations=3)

    def _flop(self, steps: int, *, on_inputs: int, on_activations: int) -> int:
        """The linear maps, with only the notes of those steps that are asked for."""
        shape = self._shape
        first = shape.summary * shape.width + steps * shape.features * shape.step_width
        encoder = shape.width * (shape.blocks * 2 * shape.hidden + shape.step_width + steps * shape.note)
        decoder = steps * shape.step_width * (2 * shape.step_hidden + shape.outputs)
        return int(2 * (on_inputs * first + on_activations * (encoder + decoder)))
