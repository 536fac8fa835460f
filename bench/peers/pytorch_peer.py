"""A network's twin, and its training step in PyTorch."""

from collections.abc import Iterator

import torch
from race import Entrant, timer_of
from task import Task
from worker import Worker

from tests.inference.network.twin import FlatModule

VERSION = f"PyTorch {torch.__version__}"
BATCHES = [16, 32, 64, 128, 256]
COMPILED_BATCHES = [64, 256]  # Each is compiled anew.


def load_twin(worker: Worker, task: Task, *, training: bool) -> FlatModule:
    twin = task.twin(training=training)
    twin.load_flat_weights(torch.from_numpy(worker.tensor("weights")))
    return twin


class Trainer:
    """A step is what Foresail's is: forward, loss, backward, clipping and AdamW."""

    def __init__(self, worker: Worker, task: Task, batch: int, *, onednn: bool, compiled: bool) -> None:
        self.twin = load_twin(worker, task, training=True)
        self._onednn = onednn
        self._weights = list(self.twin.parameters())
        self._max_norm = worker.task["max_gradient_norm"]
        self._optimiser = torch.optim.AdamW(
            self._weights, lr=worker.task["rate"], weight_decay=worker.task["weight_decay"], fused=True
        )
        loss = task.loss(self.twin, batch)
        self._loss = torch.compile(loss, dynamic=False) if compiled else loss

    def find_gradients(self) -> None:
        torch.backends.mkldnn.enabled = self._onednn
        self._optimiser.zero_grad()
        self._loss().backward()

    def step(self) -> None:
        self.find_gradients()
        torch.nn.utils.clip_grad_norm_(self._weights, self._max_norm, foreach=True)
        self._optimiser.step()


def training_entrants(worker: Worker, task: Task, with_compiler: bool) -> Iterator[Entrant]:
    settings = [("eager", True, False, BATCHES), ("eager without oneDNN", False, False, BATCHES)]
    if with_compiler:
        settings.append(("compiled", True, True, COMPILED_BATCHES))
    for label, onednn, compiled, batches in settings:
        for batch in batches:
            name = f"PyTorch, {label}"
            trainer = Trainer(worker, task, batch, onednn=onednn, compiled=compiled)
            trainer.find_gradients()
            worker.require_same("gradients", batch, trainer.twin.flat_gradients().numpy(), name)
            yield Entrant(name, batch, timer_of(trainer.step))


def inference_entrants(worker: Worker, task: Task) -> Iterator[Entrant]:
    name = "PyTorch, frozen"
    for batch in BATCHES:
        inputs = tuple(task.inputs(batch).values())
        model = torch.jit.freeze(torch.jit.trace(deployed_twin(worker, task), inputs))

        def predict(model: torch.nn.Module = model, inputs: tuple[torch.Tensor, ...] = inputs) -> torch.Tensor:
            torch.backends.mkldnn.enabled = True
            with torch.inference_mode():
                return model(*inputs)

        worker.require_same("output", batch, predict().numpy(), name)
        yield Entrant(name, batch, timer_of(predict))


def deployed_twin(worker: Worker, task: Task) -> FlatModule:
    """The twin for inference, with its weight norms worked out once."""
    twin = load_twin(worker, task, training=False)
    twin.eval()
    for module in list(twin.modules()):
        if torch.nn.utils.parametrize.is_parametrized(module):
            torch.nn.utils.parametrize.remove_parametrizations(module, "weight")
    return twin
