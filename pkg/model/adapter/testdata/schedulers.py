"""Write diffusers.json: schedulers as diffusers saves them, with their levels and what they clip a row to."""

import json
from pathlib import Path
from typing import Any

import diffusers
import torch

SCHEDULERS: list[tuple[str, dict[str, Any]]] = [
    ("DDPMScheduler", {}),
    ("DDPMScheduler", {"beta_schedule": "sigmoid", "clip_sample_range": 2.0}),
    ("DDIMScheduler", {"beta_schedule": "squaredcos_cap_v2", "clip_sample": False}),
    ("DDIMScheduler", {"thresholding": True, "dynamic_thresholding_ratio": 0.7, "sample_max_value": 3.0}),
    ("PNDMScheduler", {"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}),
    ("DPMSolverMultistepScheduler", {"rescale_betas_zero_snr": True, "prediction_type": "v_prediction"}),
    ("UniPCMultistepScheduler", {"trained_betas": [1e-2, 0.1, 0.2, 0.5, 0.9], "num_train_timesteps": 5}),
    ("FlowMatchEulerDiscreteScheduler", {"shift": 3.0}),
]


def case(name: str, options: dict[str, Any]) -> dict[str, Any]:
    scheduler = getattr(diffusers, name)(**options)
    if name.startswith("FlowMatch"):
        times = scheduler.sigmas.flip(0)[:-1].double()
        sigmas = times / (1 - times)
    else:
        sigmas = (1 / scheduler.alphas_cumprod.double() - 1).sqrt()
    limited = values = torch.tensor([[-4.0, 0.5, 1.5, -0.25, 2.5, 1.25]])
    if scheduler.config.get("thresholding"):
        limited = scheduler._threshold_sample(values[None])[0]
    elif scheduler.config.get("clip_sample"):
        limited = values.clamp(-scheduler.config.clip_sample_range, scheduler.config.clip_sample_range)
    n = len(sigmas) - bool(options.get("rescale_betas_zero_snr"))  # its last level is a stand-in for infinity
    return {
        "config": " ".join(scheduler.to_json_string().split()),
        "sigmas": {i: sigmas[i].item() for i in (0, 1, n // 3, n * 9 // 10, n - 1)},
        "values": values[0].tolist(),
        "limited": limited[0].tolist(),
    }


lines = ",\n".join(json.dumps(case(*scheduler)) for scheduler in SCHEDULERS)
Path(__file__).with_name("diffusers.json").write_text(f"[\n{lines}\n]\n")
