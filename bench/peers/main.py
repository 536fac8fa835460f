"""Times each network that ships in Foresail, ONNX Runtime and PyTorch, in f32 on one thread.

All three get the same weights and generated samples, and must agree on outputs and gradients before anything is timed.
Each peer is tried with several settings and batch sizes, and its best is compared with Foresail at the batch size that
Foresail uses. They take turns on one core, and a figure is the median over the rounds of the thread's CPU time.

Each network ends with a line of figures. The last is for the MLP, which `auto` leads with.
"""

import argparse
import ctypes
import os
import tempfile
from pathlib import Path

NETWORKS = ["wtt", "mlp"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench peers", description=__doc__)
    parser.add_argument(
        "--isa",
        choices=["native", "avx2"],
        default="native",
        help="avx2 keeps Foresail and PyTorch from using AVX-512. ONNX Runtime has no such switch",
    )
    parser.add_argument("--network", choices=NETWORKS, help="time only this one")
    parser.add_argument("--rounds", type=int, default=31, help="of the final comparison (default: %(default)s)")
    parser.add_argument(
        "--no-compile", action="store_true", help="leave out torch.compile, which takes minutes the first time"
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def confine(isa: str) -> None:
    """Holds this process and its children to one core, one thread and one instruction set."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", TORCHINDUCTOR_COMPILE_THREADS="1")
    if isa == "avx2":
        os.environ.update(ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2", MKL_ENABLE_INSTRUCTIONS="AVX2")


def keep_freed_memory() -> None:
    """By default malloc hands PyTorch's tensors back to the kernel, and every step pays for fresh pages."""
    trim_threshold, mmap_max = -1, -4  # From malloc.h.
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(trim_threshold, 2**30)
    mallopt(mmap_max, 0)


def main() -> None:
    arguments = parse_arguments()
    confine(arguments.isa)
    keep_freed_memory()
    # The libraries read the environment as they load.
    from comparison import compare
    from worker import start_worker

    for network in [arguments.network] if arguments.network else NETWORKS:
        with tempfile.TemporaryDirectory() as folder, start_worker(Path(folder), arguments.isa, network) as worker:
            compare(network, worker, arguments.rounds, with_compiler=not arguments.no_compile)


if __name__ == "__main__":
    main()
