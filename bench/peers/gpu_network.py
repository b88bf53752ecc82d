"""The network of bench/gpu: a UNet with seeded random weights, which needs only PyTorch. As a script, it serves that."""

import argparse
import math
from pathlib import Path

import numpy as np
import torch
from ebb_model import serve
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

# A prediction of v keeps the rows of an untrained network near 1, so that differences are not magnified.
TIMESTEPS, BETA_START, BETA_END = 1000, 1e-4, 0.02
SCHEDULER = {
    "num_train_timesteps": TIMESTEPS,
    "beta_schedule": "linear",
    "beta_start": BETA_START,
    "beta_end": BETA_END,
    "prediction_type": "v_prediction",
    "clip_sample": False,
}


def convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.GroupNorm(8, inputs), nn.SiLU(), nn.Conv2d(inputs, outputs, 3, padding=1))


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, embedding: int) -> None:
        super().__init__()
        self.first, self.second = convolution(inputs, outputs), convolution(outputs, outputs)
        self.time, self.skip = nn.Linear(embedding, outputs), nn.Conv2d(inputs, outputs, 1)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        y: Tensor = self.skip(x) + self.second(self.first(x) + self.time(time)[:, :, None, None])
        return y


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.split, self.join = nn.GroupNorm(8, width), nn.Linear(width, 3 * width), nn.Linear(width, width)

    def forward(self, x: Tensor) -> Tensor:
        pixels = self.norm(x).flatten(2).transpose(1, 2)[:, None]
        query, key, value = self.split(pixels).chunk(3, dim=-1)
        mixed: Tensor = self.join(functional.scaled_dot_product_attention(query, key, value))
        return x + mixed[:, 0].transpose(1, 2).reshape(x.shape)


class UNet(nn.Module):
    """Three resolutions of `width`, twice and four times as many channels, with attention at the lowest."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.embed = nn.Sequential(nn.Linear(width, width), nn.SiLU())
        self.enter, self.leave = nn.Conv2d(3, width, 3, padding=1), convolution(width, 3)
        self.down = nn.ModuleList([Residual(width, width, width), Residual(width, 2 * width, width)])
        self.middle, self.attention = Residual(2 * width, 4 * width, width), Attention(4 * width)
        self.up = nn.ModuleList([Residual(6 * width, 2 * width, width), Residual(3 * width, width, width)])

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        half = self.width // 2
        angles = t[:, None] / TIMESTEPS * math.pi * torch.arange(1, half + 1, device=x.device)
        time, x, skips = self.embed(torch.cat([angles.sin(), angles.cos()], dim=1)), self.enter(x), []
        for block in self.down:
            skips.append(block(x, time))
            x = functional.avg_pool2d(skips[-1], 2)
        x = self.attention(self.middle(x, time))
        for block in self.up:
            x = block(torch.cat([functional.interpolate(x, scale_factor=2), skips.pop()], dim=1), time)
        v: Tensor = self.leave(x)
        return v


def load(width: int, device: str) -> UNet:
    """Return the same weights on any device, with arithmetic that is float32 throughout and that repeats."""
    torch.backends.cudnn.allow_tf32 = False  # on by default: convolutions would round their inputs to 10 bits
    torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = False  # a timed choice of algorithm can differ between processes
    torch.backends.cudnn.deterministic = True
    torch.manual_seed(1)
    return UNet(width).eval().to(device)  # drawn on the processor, since CUDA's generator gives other numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("width", type=int)
    parser.add_argument("size", type=int)
    parser.add_argument("start", type=Path, help="where the input of the first call is saved, unless that exists")
    a = parser.parse_args()
    torch.set_num_threads(1)  # on the processor, a core stands in for a device
    network, saved = load(a.width, a.device), a.start.exists()

    @torch.inference_mode()
    def predict(x: NDArray[np.float32], t: NDArray[np.float32]) -> Tensor:
        nonlocal saved
        if not saved:
            np.save(a.start, x)
            saved = True
        v: Tensor = network(torch.from_numpy(x).to(a.device), torch.from_numpy(t).to(a.device))
        return v.cpu()  # which waits for the device

    serve(predict, name="unet", shape=(3, a.size, a.size), weights=network.state_dict(), scheduler=SCHEDULER)


if __name__ == "__main__":
    main()
