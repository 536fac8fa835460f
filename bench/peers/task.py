"""What the peers need to know of a network, to do the same work as task.h."""

from collections.abc import Callable
from typing import Protocol

from torch import Tensor

from tests.inference.network.twin import FlatModule


class Task(Protocol):
    def twin(self, *, training: bool) -> FlatModule:
        """The network in PyTorch. Its weights are yet to be loaded."""

    def inputs(self, batch: int) -> dict[str, Tensor]:
        """The twin's arguments for a forecast, in order."""

    def loss(self, twin: FlatModule, batch: int) -> Callable[[], Tensor]:
        """Runs the twin on a training batch."""

    def forecast_flop(self) -> int:
        """For one sample. Only products that the result depends on count."""

    def training_flop(self) -> int:
        """The same for a forward and a backward pass."""
