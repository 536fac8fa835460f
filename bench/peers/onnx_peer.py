"""A network's twin, exported to ONNX Runtime."""

import io
from collections.abc import Iterator
from functools import partial

import onnxruntime
import torch
from pytorch_peer import deployed_twin
from race import Entrant, timer_of
from task import Task
from worker import Worker

VERSION = f"ONNX Runtime {onnxruntime.__version__}"
BATCHES = (1, 16, 32, 64, 128, 256, 1024)
LEVELS = {
    "extended": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED,
    "all": onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL,
}


def export(twin: torch.nn.Module, inputs: dict[str, torch.Tensor]) -> bytes:
    """A graph for this batch size alone, so that every shape is a constant. Opset 20 has GELU as one operator."""
    graph = io.BytesIO()
    torch.onnx.export(
        twin,
        tuple(inputs.values()),
        graph,
        input_names=list(inputs),
        output_names=["output"],
        opset_version=20,
        dynamo=False,
    )
    return graph.getvalue()


def inference_entrants(worker: Worker, task: Task) -> Iterator[Entrant]:
    for batch in BATCHES:
        inputs = task.inputs(batch)
        graph = export(deployed_twin(worker, task), inputs)
        for label, level in LEVELS.items():
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = options.inter_op_num_threads = 1
            options.graph_optimization_level = level
            session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            # Bound once, so that a run copies and converts nothing.
            binding = session.io_binding()
            for argument, values in inputs.items():
                binding.bind_cpu_input(argument, values.numpy())
            binding.bind_output("output")
            predict = partial(session.run_with_iobinding, binding)
            predict()
            name = f"ONNX Runtime, {label} optimisations"
            worker.require_same("output", batch, binding.copy_outputs_to_cpu()[0], name)
            yield Entrant(name, batch, timer_of(predict))
