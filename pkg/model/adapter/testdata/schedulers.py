"""Write diffusers.json: every scheduler class as diffusers saves it, and the estimate of x₀ that the class makes."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import diffusers
import torch
from diffusers.schedulers.deprecated.scheduling_sde_vp import ScoreSdeVpScheduler

INPUT = torch.tensor([[[-4.0, 0.5, 1.5, -0.25]]])
OUTPUT = torch.tensor([[[0.5, -1.0, 0.25, 0.1]]])
# These have no estimate that Ebb could share, so it must refuse them.
FOREIGN = "Amused CMStoch Consistency Cosine DDPMWuerstchen EDM FlowMatchLCM IPNDM KarrasVe LCM SCM ScoreSdeVp TCD VQ"
REQUIRED = {
    "AmusedScheduler": {"mask_token_id": 1},
    "VQDiffusionScheduler": {"num_vec_classes": 2},
}
# Each class is converted from these, and keeps the keys that it does not have.
EARLIER = [
    diffusers.DDPMScheduler(
        beta_schedule="scaled_linear", clip_sample=True, clip_sample_range=2.0
    ),
    diffusers.DDIMScheduler(
        thresholding=True,
        dynamic_thresholding_ratio=0.7,
        sample_max_value=3.0,
        rescale_betas_zero_snr=True,
    ),
    diffusers.UniPCMultistepScheduler(use_flow_sigmas=True, flow_shift=3.0),
]
OTHERS = [
    diffusers.DDPMScheduler(beta_schedule="sigmoid", prediction_type="sample"),
    diffusers.DDIMScheduler(
        beta_schedule="squaredcos_cap_v2",
        clip_sample=False,
        prediction_type="v_prediction",
    ),
    diffusers.UniPCMultistepScheduler(
        trained_betas=[0.01 * k for k in range(1, 21)], num_train_timesteps=20
    ),
    diffusers.UniPCMultistepScheduler(
        use_flow_sigmas=True, prediction_type="flow_prediction"
    ),
    diffusers.CogVideoXDDIMScheduler(
        snr_shift_scale=2.0, rescale_betas_zero_snr=True, prediction_type="v_prediction"
    ),
    diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0),
]


def classes() -> Iterator[Any]:
    for name in sorted(dir(diffusers.schedulers)):
        if name.endswith("Scheduler") and not name.startswith("Flax"):
            found = (
                ScoreSdeVpScheduler
                if name == "ScoreSdeVpScheduler"
                else getattr(diffusers.schedulers, name)
            )
            if (
                "dummy" not in found.__module__
            ):  # it needs a package that is not installed
                yield found


def estimate(s: Any) -> tuple[float, torch.Tensor]:
    """Returns a time, and the estimate for a network that was given INPUT then, and answered OUTPUT."""
    name = type(s).__name__
    if (
        name == "ScoreSdeVeScheduler"
    ):  # its pipeline passes σ, and it has no estimate of its own
        return 2.0, INPUT + 4 * OUTPUT
    s.set_timesteps(10)
    i = len(s.timesteps) // 2 if name.startswith("RePaint") else 6
    t = s.timesteps[i]
    if name == "PNDMScheduler":  # a step past timestep 0 to no noise at all
        s.final_alpha_cumprod = torch.tensor(1.0)
        return float(t), s._get_prev_sample(INPUT, t, -1, OUTPUT)
    if name.startswith("FlowMatch"):
        return float(t), INPUT - s.sigmas[i] * OUTPUT
    if name == "DDIMInverseScheduler":  # its step ends at the timestep that it is given
        return float(t - 100), s.step(OUTPUT, t, INPUT).pred_original_sample
    if hasattr(s, "convert_model_output"):
        s._step_index = i
        made = s.convert_model_output(OUTPUT, sample=INPUT)
        alpha, sigma = s._sigma_to_alpha_sigma_t(s.sigmas[i])
        time = 1000 * sigma if s.config.use_flow_sigmas else t  # before it is rounded
        return float(time), (INPUT - sigma * made) / alpha if name.startswith(
            "DEIS"
        ) else made
    if hasattr(s, "_step_index"):
        s._step_index = i
    x = INPUT / s.scale_model_input(torch.ones(1), t)
    more = {
        "original_image": x,
        "mask": 0 * x,
        "old_pred_original_sample": None,
        "timestep_back": None,
    }
    more = {
        key: value
        for key, value in more.items()
        if key in inspect.signature(s.step).parameters
    }
    return float(t), s.step(
        model_output=OUTPUT, timestep=t, sample=x, return_dict=False, **more
    )[1]


def case(s: Any, config: dict[str, Any] | None = None) -> str:
    found: dict[str, Any] = {
        "config": config or json.loads(s.to_json_string(), parse_constant=str)
    }
    if not type(s).__name__.startswith(tuple(FOREIGN.split())):
        time, clean = estimate(s)
        found |= {
            "time": round(time, 4),
            "clean": [round(v, 5) for v in clean.flatten().tolist()],
        }
    return json.dumps(found, separators=(",", ":"))


def cases() -> Iterator[str]:
    for kind in classes():
        required = REQUIRED.get(kind.__name__, {})
        yield case(kind(**required))
        yield case(kind(**required), {"_class_name": kind.__name__})
        for earlier in EARLIER[
            : 1 if kind.__name__.startswith(tuple(FOREIGN.split())) else None
        ]:
            cosine = (
                {"beta_schedule": "squaredcos_cap_v2"}
                if kind.__name__ == "UnCLIPScheduler"
                else {}
            )
            yield case(kind.from_config(earlier.config, **required, **cosine))
    yield from map(case, OTHERS)


lines = ",\n".join(cases())
Path(__file__).with_name("diffusers.json").write_text(f"[\n{lines}\n]\n")
