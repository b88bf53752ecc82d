"""Prints diffusers.json: what diffusers' schedulers make of a fixed start and noise.

    bench/peers/python pkg/solver/testdata/diffusers_vectors.py > pkg/solver/testdata/diffusers.json

The model is a mixture of two normals on the line. Every state is given as
x = x0 + sigma * eps, whatever scaling the scheduler keeps it in.
"""

import json
from typing import Any

import diffusers
import torch

WEIGHTS = torch.tensor([0.3, 0.7], dtype=torch.float64)
MEANS = torch.tensor([-1.0, 1.0], dtype=torch.float64)
VARIANCES = torch.tensor([0.04, 0.09], dtype=torch.float64)
ROWS = 8


def posterior_mean(x: torch.Tensor, sigma: float) -> torch.Tensor:
    spread = VARIANCES + sigma**2
    share = torch.softmax(WEIGHTS.log() - spread.log() / 2 - (x - MEANS) ** 2 / (2 * spread), dim=1)
    return (share * (MEANS + (x - MEANS) * VARIANCES / spread)).sum(dim=1, keepdim=True)


def normal(generator: torch.Generator) -> torch.Tensor:
    return torch.randn(ROWS, 1, generator=generator, dtype=torch.float64)


def rounded(x: torch.Tensor) -> list[float]:
    return [float(f"{v:.9g}") for v in x.flatten().tolist()]


def run(solver: str, scheduler: Any, steps: int) -> dict[str, Any]:
    scheduler.set_timesteps(steps)
    if solver in ("ddpm", "ddim"):
        kept = scheduler.alphas_cumprod[scheduler.timesteps].double()
        levels = [*((1 - kept) / kept).sqrt().tolist(), 0.0]
    else:
        levels = scheduler.sigmas.tolist()  # heun lists a level for each evaluation

    def alpha(sigma: float) -> float:
        return 1.0 if solver == "heun" else float((1 + sigma**2) ** -0.5)

    generator = torch.Generator().manual_seed(steps)
    start = levels[0] * normal(generator)
    state, noise = alpha(levels[0]) * start, []
    for sigma, timestep in zip(levels, scheduler.timesteps):
        extra: dict[str, Any] = {}
        if solver == "ddpm":  # it draws its own noise: draw the same from a copy
            extra["generator"] = generator.clone_state()
            noise.append(rounded(normal(generator)))
        elif solver == "dpmpp-2m-sde":
            extra["variance_noise"] = normal(generator)
            noise.append(rounded(extra["variance_noise"]))
        state = scheduler.step(posterior_mean(state / alpha(sigma), sigma), timestep, state, **extra).prev_sample
    sigmas = list(dict.fromkeys(levels))
    return {"solver": solver, "sigmas": sigmas, "start": rounded(start), "noise": noise, "end": rounded(state)}


def schedulers(karras: bool) -> dict[str, Any]:
    common = {"prediction_type": "sample"}
    spaced = {**common, "use_karras_sigmas": karras}
    return {
        "ddpm": diffusers.DDPMScheduler(clip_sample=False, **common),
        "ddim": diffusers.DDIMScheduler(clip_sample=False, **common),
        "heun": diffusers.HeunDiscreteScheduler(**spaced),
        "dpmpp-2m": diffusers.DPMSolverMultistepScheduler(**spaced),
        "dpmpp-2m-sde": diffusers.DPMSolverMultistepScheduler(algorithm_type="sde-dpmsolver++", **spaced),
        "unipc": diffusers.UniPCMultistepScheduler(**spaced),
    }


def main() -> None:
    cases = [
        run(solver, scheduler, steps)
        for steps, karras in ((4, True), (10, False), (20, True))
        for solver, scheduler in schedulers(karras).items()
    ]
    lines = ",\n".join(json.dumps(case) for case in cases)
    print(f'{{"diffusers": "{diffusers.__version__}", "cases": [\n{lines}\n]}}')


if __name__ == "__main__":
    main()
