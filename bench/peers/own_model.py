"""Times Ebb beside the usual Python loops on the same network, in turns, and prints the medians.

    bench/peers/python bench/peers/own_model.py onnx    a diffusers loop around ONNX Runtime, on the MNIST model
    bench/peers/python bench/peers/own_model.py exec    the bare PyTorch module, on a random UNet2DModel

`ebb` must be on the path. Its time is the one that it reports, from the start of the job to the finished file, and so
includes loading an ONNX model. The peer is loaded and warm before its clock starts. On a machine with CUDA, both sides
of `exec` use it.
"""

import argparse
import os
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import onnxruntime
import torch
from programs import sampling_seconds

ROOT = Path(__file__).resolve().parents[2]
STEPS = 20
library: Any = diffusers

Batch = Callable[[], object]  # takes one batch through every step


def onnx_loop(folder: Path, batch: int) -> tuple[Batch, str]:
    models = Path(os.environ["EBB_SHARED"], "models").resolve()
    graph, config = models / "mnist-ddpm.onnx", models / "scheduler_config.json"
    session = onnxruntime.InferenceSession(graph)
    scheduler = library.DDIMScheduler.from_pretrained(models)
    scheduler.set_timesteps(STEPS)

    def run() -> None:
        x = torch.randn(batch, 1, 28, 28)
        for t in scheduler.timesteps:
            noise = session.run(None, {"sample": x.numpy(), "timestep": np.full(batch, t.item(), np.float32)})[0]
            x = scheduler.step(torch.from_numpy(noise), t, x).prev_sample

    (folder / "model.yaml").write_text(f"kind: onnx\nfile: {graph}\nscheduler: {config}\n")
    return run, str(folder / "model.yaml")


def bare_module(folder: Path, batch: int) -> tuple[Batch, str]:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    blocks = {"down_block_types": ("DownBlock2D", "AttnDownBlock2D"), "up_block_types": ("AttnUpBlock2D", "UpBlock2D")}
    unet = library.UNet2DModel(sample_size=16, block_out_channels=(16, 32), layers_per_block=1, norm_num_groups=8, **blocks)
    library.DDPMPipeline(unet, library.DDPMScheduler()).save_pretrained(folder)
    unet.to(device).eval()
    x, t = torch.randn(batch, 3, 16, 16, device=device), torch.full([batch], 500.0, device=device)

    @torch.inference_mode()
    def run() -> object:
        return [unet(x, t).sample for _ in range(STEPS)][-1].cpu()

    return run, "--exec=" + shlex.join([sys.executable, str(ROOT / "examples/models/unet.py"), str(folder)])


def time_peer(run: Batch, batches: int) -> float:
    start = time.perf_counter()
    for _ in range(batches):
        run()
    return time.perf_counter() - start


def time_ebb(model: str, folder: Path, batch: int, batches: int) -> float:
    options = f"--solver ddim --steps {STEPS} --batch {batch} -n {batch * batches} --seed 1".split()
    return sampling_seconds(model, *options, "-o", folder / "rows.npy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["onnx", "exec"])
    parser.add_argument("--batch", type=int, default=32, help="rows in a batch")
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--turns", type=int, default=5)
    a = parser.parse_args()
    os.environ["PYTHONPATH"] = str(ROOT / "python")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run, model = (onnx_loop if a.kind == "onnx" else bare_module)(folder, a.batch)
        run()
        turns = [(time_peer(run, a.batches), time_ebb(model, folder, a.batch, a.batches)) for _ in range(a.turns)]
    peer, ebb = (a.batch * a.batches / statistics.median(times) for times in zip(*turns))
    ratios = " ".join(f"{theirs / ours:.2f}" for theirs, ours in turns)
    print(f"{a.kind}, {a.batches} × {a.batch} rows: peer {peer:.1f} rows/s, Ebb {ebb:.1f}, ratio {ebb / peer:.2f} (turns: {ratios})")


if __name__ == "__main__":
    main()
