"""Serve a diffusers UNet2DModel, or export it to ONNX, from a folder that a pipeline's save_pretrained wrote.

    ebb sample --exec 'python unet.py FOLDER' -n 64 -o sheet.png

    python unet.py FOLDER --export
    ebb sample FOLDER/model.yaml -n 64 -o sheet.png

A UNet with class embeddings is taken to keep its last label for "no class".
"""

import argparse
import json
from pathlib import Path
from typing import Any

import diffusers
import numpy as np
import torch
from ebb_model import serve
from numpy.typing import NDArray

SCHEDULER = "scheduler/scheduler_config.json"


def row_shape(unet: Any) -> tuple[int, ...]:
    size = unet.config.sample_size
    return (unet.config.in_channels, *((size, size) if isinstance(size, int) else size))


def labels(unet: Any) -> dict[str, Any]:
    count = unet.config.num_class_embeds
    return {"classes": count - 1, "null_class": count - 1} if count else {}


def serve_unet(unet: Any, folder: Path) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    unet.to(device)
    scheduler = getattr(diffusers, json.loads((folder / SCHEDULER).read_text())["_class_name"])

    @torch.inference_mode()
    def predict(*inputs: NDArray[np.generic]) -> torch.Tensor:  # the rows, their times and any labels
        prediction: torch.Tensor = unet(*(torch.from_numpy(array).to(device) for array in inputs)).sample
        return prediction.cpu()

    serve(
        predict,
        name="unet",
        shape=row_shape(unet),
        weights=unet.state_dict(),
        scheduler=scheduler.from_pretrained(folder, subfolder="scheduler"),
        whole_time=unet.config.time_embedding_type == "learned",
        **labels(unet),
    )


def export(unet: Any, folder: Path) -> None:
    time = torch.int64 if unet.config.time_embedding_type == "learned" else torch.float32
    inputs = {"sample": torch.zeros(2, *row_shape(unet)), "timestep": torch.ones(2, dtype=time)}
    if labels(unet):
        inputs["class_labels"] = torch.zeros(2, dtype=torch.int64)
    torch.onnx.export(
        unet,
        tuple(inputs.values()),
        folder / "unet.onnx",
        input_names=list(inputs),
        output_names=["prediction"],
        dynamic_axes={name: {0: "batch"} for name in [*inputs, "prediction"]},
        dynamo=False,
    )
    spec = {"kind": "onnx", "file": "unet.onnx", "scheduler": SCHEDULER, **labels(unet)}
    (folder / "model.yaml").write_text("".join(f"{key}: {value}\n" for key, value in spec.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--export", action="store_true", help="write unet.onnx and model.yaml into the folder")
    arguments = parser.parse_args()
    model: Any = diffusers.UNet2DModel
    network = model.from_pretrained(arguments.folder, subfolder="unet", low_cpu_mem_usage=False)
    (export if arguments.export else serve_unet)(network, arguments.folder)
