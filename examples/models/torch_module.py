"""Serve a plain PyTorch module, with classes: a small flow-matching network for three clusters in the plane.

    python torch_module.py --train clusters.pt
    ebb sample --exec 'python torch_module.py clusters.pt' --given class=2 --guidance 2
"""

import argparse

import numpy as np
import torch
from ebb_model import serve
from numpy.typing import NDArray
from torch import Tensor, nn

CENTRES = torch.tensor([[-1.0, 0.0], [1.0, 0.0], [0.0, 1.5]])
NO_CLASS = len(CENTRES)


class Velocity(nn.Module):
    """Predicts noise − point from (1 − t)·point + t·noise."""

    def __init__(self, width: int = 128) -> None:
        super().__init__()
        self.entry = nn.Linear(3, width)
        self.label = nn.Embedding(NO_CLASS + 1, width)
        self.rest = nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 2))

    def forward(self, x: Tensor, t: Tensor, label: Tensor) -> Tensor:
        velocity: Tensor = self.rest(self.entry(torch.cat([x, t[:, None]], dim=1)) + self.label(label))
        return velocity


def train(path: str, updates: int = 1500, rows: int = 256) -> None:
    torch.manual_seed(0)
    network = Velocity()
    optimiser = torch.optim.Adam(network.parameters(), lr=1e-2)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, updates)
    for _ in range(updates):
        label = torch.randint(len(CENTRES), (rows,))
        point, noise, t = CENTRES[label] + 0.2 * torch.randn(rows, 2), torch.randn(rows, 2), torch.rand(rows)
        label[: rows // 4] = NO_CLASS  # guidance needs the law without a class too
        loss = nn.functional.mse_loss(network(torch.lerp(point, noise, t[:, None]), t, label), noise - point)
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()
        decay.step()
    torch.save(network.state_dict(), path)


def serve_weights(path: str) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    network = Velocity().to(device).eval()
    network.load_state_dict(torch.load(path, map_location=device))

    @torch.inference_mode()
    def predict(x: NDArray[np.float32], t: NDArray[np.float32], label: NDArray[np.int64]) -> Tensor:
        velocity: Tensor = network(*(torch.from_numpy(array).to(device) for array in (x, t, label)))
        return velocity.cpu()

    serve(
        predict,
        name="clusters",
        shape=(2,),
        weights=network.state_dict(),
        scheduler={"schedule": "flow", "num_train_timesteps": 1},  # so the time runs from 0 to 1
        classes=len(CENTRES),
        null_class=NO_CLASS,
        batch=16384,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights")
    parser.add_argument("--train", action="store_true", help="write the weights, instead of serving them")
    arguments = parser.parse_args()
    (train if arguments.train else serve_weights)(arguments.weights)
