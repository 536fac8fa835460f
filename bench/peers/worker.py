"""Talks to worker.cc, which runs Foresail's network and sets the task for the peers."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy
import torch
from race import Entrant

PROGRAM = Path(__file__).parents[2] / "build" / "peers_worker"

# As shares of the largest value. Rounding can put a ReLU on the other side of its corner, which moves a gradient.
TOLERANCES = {"output": 1e-5, "gradients": 1e-3}


class Worker:
    def __init__(self, folder: Path, requests: IO[str], answers: IO[str]) -> None:
        self._folder, self._requests, self._answers = folder, requests, answers
        self.task: dict[str, Any] = json.loads(self._answer())
        self.worst_errors: dict[str, float] = {}

    def entrant(self, job: str, size: int) -> Entrant:
        return Entrant("Foresail", size, partial(self._run, job, size))

    def tensor(self, name: str) -> numpy.ndarray:
        return numpy.fromfile(self._folder / name, dtype=numpy.float32)

    def samples(self, name: str, batch: int, *sizes: int) -> torch.Tensor:
        """The first samples of a tensor, as [batch, *sizes, the rest]."""
        return torch.from_numpy(self.tensor(name)).reshape(self.task["samples"], *sizes, -1)[:batch]

    def require_same(self, name: str, batch: int, theirs: numpy.ndarray, peer: str) -> None:
        """Ends the program unless Foresail's `output` or `gradients` for this batch are the peer's."""
        self._run("save", batch, 1)
        ours = self.tensor(name)
        error = float(numpy.abs(theirs.ravel() - ours).max() / numpy.abs(ours).max())
        if not error <= TOLERANCES[name]:
            raise SystemExit(f"Foresail and {peer} differ by {error:.1e} in the {name} of a batch of {batch}")
        self.worst_errors[name] = max(error, self.worst_errors.get(name, 0))

    def _run(self, job: str, size: int, repeats: int) -> float:
        print(job, size, repeats, file=self._requests, flush=True)
        return float(self._answer())

    def _answer(self) -> str:
        if line := self._answers.readline():
            return line
        raise SystemExit(f"{PROGRAM} stopped unexpectedly")


@contextmanager
def start_worker(folder: Path, isa: str, network: str) -> Iterator[Worker]:
    command = [str(PROGRAM), str(folder), isa, network]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        yield Worker(folder, process.stdin, process.stdout)
