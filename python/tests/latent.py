"""Serves a made-up PyTorch model of latents, which takes an embedding and has a decoder."""

import numpy as np
import torch
from ebb_model import serve

torch.manual_seed(0)
embed, decoder = torch.nn.Linear(5, 8), torch.nn.ConvTranspose2d(2, 3, 4, stride=4)


@torch.inference_mode()
def centre(prompt):
    return embed(torch.from_numpy(prompt)).reshape(-1, 2, 2, 2).numpy()


def predict(x, t, prompt):
    """The denoiser of a unit normal law around the prompt's centre."""
    return centre(prompt) + (x - centre(prompt)) / (1 + t[0] ** 2)


@torch.inference_mode()
def decode(latents):
    return decoder(torch.from_numpy(latents)).numpy()


if __name__ == "__main__":
    serve(
        predict,
        name="latent",
        shape=(2, 2, 2),
        weights="seed 0",
        scheduler={"schedule": "sigma"},
        condition=(5,),
        null_condition=np.zeros(5),
        decode=decode,
    )
