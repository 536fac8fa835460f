"""Finds each peer's best settings, races those against Foresail, and prints the figures."""

import warnings
from collections.abc import Callable, Iterable, Sequence

import onnx_peer
import pytorch_peer
from mlp_task import MlpTask
from race import Entrant, Result, race
from task import Task
from worker import Worker
from wtt_task import WttTask

TASKS: dict[str, Callable[[Worker], Task]] = {"mlp": MlpTask, "wtt": WttTask}
SWEEP_ROUNDS = 7
OUR_BATCHES = (1, 16, 64, 256)
SQUARE_SIDES = (128, 192, 256, 384, 512)


def print_table(title: str, results: Sequence[Result]) -> None:
    print(f"\n{title:<42}{'batch':>6}{'µs a batch':>12}{'µs a sample':>13}")
    for result in results:
        name, batch = result.entrant.name, result.entrant.batch
        print(f"  {name:<40}{batch:>6}{result.seconds * 1e6:>12.0f}{result.seconds_each * 1e6:>13.2f}", flush=True)


def sweep(title: str, entrants: Iterable[Entrant]) -> list[Result]:
    results = race(list(entrants), SWEEP_ROUNDS)
    print_table(title, results)
    return results


def best(results: Iterable[Result]) -> Entrant:
    return min(results, key=lambda result: result.seconds_each).entrant


def square_flops(result: Result) -> float:
    """The rate of a product of two square matrices, whose side stands in for the batch."""
    return 2 * result.entrant.batch**3 / result.seconds


def compare(network: str, worker: Worker, rounds: int, with_compiler: bool) -> None:
    warnings.simplefilter("ignore")  # PyTorch's tracer warns of each shape that becomes a constant.
    print(f"\n{network}, of {len(worker.tensor('weights')):,} weights. {onnx_peer.VERSION}, {pytorch_peer.VERSION}")
    task = TASKS[network](worker)
    batch = worker.task["batch"]
    sweep("Inference", (worker.entrant("predict", size) for size in OUR_BATCHES))
    onnx = sweep("Inference", onnx_peer.inference_entrants(worker, task))
    frozen = sweep("Inference", pytorch_peer.inference_entrants(worker, task))
    sweep("Training step", (worker.entrant("train", size) for size in OUR_BATCHES))
    pytorch = sweep("Training step", pytorch_peer.training_entrants(worker, task, with_compiler))
    square = max(race([worker.entrant("multiply", side) for side in SQUARE_SIDES], SWEEP_ROUNDS), key=square_flops)

    # Timed afresh, because the best of many noisy figures flatters.
    inference = [worker.entrant("predict", batch), best(onnx), best(frozen)]
    same_batch = best(result for result in pytorch if result.entrant.batch == batch)
    training = [worker.entrant("train", batch), best(pytorch), same_batch]
    final = race([*inference, *training, square.entrant], rounds)
    our_forecast, onnx_forecast, pytorch_forecast, our_step, pytorch_step, same_batch_step, square = final
    print_table("Final: inference", [our_forecast, onnx_forecast, pytorch_forecast])
    print_table("Final: training step", [our_step, pytorch_step, same_batch_step])

    errors = ", ".join(f"{error:.1e} in the {name}" for name, error in worker.worst_errors.items())
    print(f"\nThe largest difference from a peer, as a share of the largest value: {errors}.")
    peak = square_flops(square)
    print(
        f"inference_vs_onnxruntime={onnx_forecast.seconds_each / our_forecast.seconds_each:.2f}",
        f"training_vs_pytorch={pytorch_step.seconds_each / our_step.seconds_each:.2f}",
        f"forecast_microseconds={our_forecast.seconds_each * 1e6:.2f}",
        f"step_milliseconds={our_step.seconds * 1e3:.3f}",
        f"matrix_peak_gflops={peak / 1e9:.0f}",
        f"inference_share_of_peak={task.forecast_flop() / our_forecast.seconds_each / peak:.2f}",
        f"training_share_of_peak={task.training_flop() / our_step.seconds_each / peak:.2f}",
        flush=True,
    )
