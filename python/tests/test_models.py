"""Runs the built commands on real networks, and compares them with diffusers. .ci/checks/models starts it."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import diffusers
import latent
import numpy as np
import onnxruntime
import torch
import torch_module
import unet
from PIL import Image

MODELS = Path(os.environ["EBB_SHARED"], "models")
MNIST_SCHEDULER = MODELS / "scheduler_config.json"
SCHEDULERS = """DDIM DDPM DEISMultistep DPMSolverMultistep DPMSolverSinglestep EulerAncestralDiscrete EulerDiscrete
    HeunDiscrete KDPM2AncestralDiscrete KDPM2Discrete LMSDiscrete PNDM SASolver UniPCMultistep"""


def python(script, *arguments):
    return "--exec=" + shlex.join(map(str, [sys.executable, script, *arguments]))


def probe(shape=(1, 4, 4), scheduler=MNIST_SCHEDULER, fault=""):
    return python(Path(__file__).with_name("probe.py"), json.dumps(shape), scheduler, fault)


def ebb(*arguments):
    command = ["ebb", "sample", "--seed=1", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def sample(*arguments):
    done = ebb(*arguments, "-o", "rows.npy")
    assert done.returncode == 0, done.stderr
    return np.load("rows.npy")


@contextlib.contextmanager
def cluster(*scorer_flags):
    """Yields the flag that reaches a stock NATS server and the four stages, each a process."""
    with contextlib.ExitStack() as stack:

        def start(*command, log=subprocess.DEVNULL):
            process = stack.enter_context(subprocess.Popen(command, stderr=log, text=True))
            stack.callback(process.terminate)
            return process

        server = start(
            "nats-server",
            "-js",
            "-sd",
            "store",
            "-a",
            "127.0.0.1",
            "-p",
            "-1",
            log=subprocess.PIPE,
        )
        address = next(found[1] for line in server.stderr if (found := re.search(r"client connections on (\S+)", line)))
        flag = f"--nats=nats://{address}"
        for command in (
            ["noiser"],
            ["integrator"],
            ["collector"],
            ["scorer", *scorer_flags],
        ):
            start(*command, flag)
        yield flag


def diffusers_loop(network, path, solver, options, shape):
    """Runs a diffusers scheduler from the start, and over the timesteps, that Ebb uses with these options."""
    sample(probe(shape, path), *options)
    x, times = (np.load("calls.npz")[key] for key in ("start", "times"))
    np.testing.assert_allclose(times, times.round(), atol=1e-3)
    times, config, step = (
        times.round().astype(np.int64),
        json.loads(Path(path).read_text()),
        {},
    )
    if solver == "ddim":
        scheduler = diffusers.DDIMScheduler.from_config(config)
        scheduler.set_timesteps(len(times) - 1)  # its stride comes from the count, and not from the list
        scheduler.timesteps, step = (
            torch.from_numpy(times),
            {"use_clipped_model_output": True},
        )
    else:
        scheduler = diffusers.DPMSolverMultistepScheduler.from_config(config, lower_order_final=False)
        scheduler.set_timesteps(timesteps=times.tolist())
    x = torch.from_numpy(x)
    with torch.inference_mode():
        for t in scheduler.timesteps:
            x = scheduler.step(network(x, t), t, x, **step).prev_sample
    return x.numpy()


def even_timesteps(path, steps):
    """Returns the flag for a grid of whole timesteps, which a diffusers scheduler can follow."""
    kept = np.cumprod(1 - diffusers.DDPMScheduler.from_config(json.loads(Path(path).read_text())).betas.double().numpy())
    sigmas = np.sqrt(1 / kept - 1)[np.linspace(len(kept) - 1, 0, steps).round().astype(int)]
    return "--sigmas=" + ",".join(map(str, [*sigmas.tolist(), 0]))


def mnist():
    session = onnxruntime.InferenceSession(MODELS / "mnist-ddpm.onnx")

    def network(x, t):
        inputs = {
            "sample": x.numpy(),
            "timestep": np.full(len(x), t.item(), np.float32),
        }
        return torch.from_numpy(session.run(None, inputs)[0])

    return network


def at_defaults(network, name, config, steps, start):
    """Runs a diffusers scheduler on its own timesteps."""
    scheduler = getattr(diffusers, name + "Scheduler").from_config(config)
    scheduler.set_timesteps(steps)
    x = torch.from_numpy(start) * scheduler.init_noise_sigma
    torch.manual_seed(0)
    for t in scheduler.timesteps:
        x = scheduler.step(network(scheduler.scale_model_input(x, t), t), t, x).prev_sample
    return x.numpy()


def tiny_unet(folder, scheduler, **options):
    torch.manual_seed(0)
    blocks = {
        "down_block_types": ("DownBlock2D", "AttnDownBlock2D"),
        "up_block_types": ("AttnUpBlock2D", "UpBlock2D"),
    }
    sizes = {
        "sample_size": 8,
        "block_out_channels": (8, 16),
        "layers_per_block": 1,
        "norm_num_groups": 4,
    }
    network = diffusers.UNet2DModel(**blocks, **sizes, **options).eval()
    diffusers.DDPMPipeline(network, scheduler).save_pretrained(folder)
    unet.export(network, Path(folder))
    return network


class Models(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        spec = {
            "kind": "onnx",
            "file": str(MODELS / "mnist-ddpm.onnx"),
            "scheduler": str(MNIST_SCHEDULER),
        }
        Path("mnist.json").write_text(json.dumps(spec))

    def agree(self, what, got, want):
        error = np.abs(got - want).max()
        print(f"{what}: largest difference {error:.1e}, among values up to {np.abs(want).max():.2g}")
        self.assertLess(error, 1e-3)

    def test_mnist_agrees_with_diffusers(self):
        network = mnist()
        for solver, grid in (
            ("ddim", "--steps=21"),
            ("dpmpp-2m", even_timesteps(MNIST_SCHEDULER, 21)),
        ):
            options = ["-n", 8, "--solver", solver, grid]
            want = diffusers_loop(network, MNIST_SCHEDULER, solver, options, (1, 28, 28))
            self.agree(f"MNIST, {solver}", sample("mnist.json", *options), want)

    def test_the_default_is_nearer_the_converged_images_than_any_scheduler(self):
        network, config = mnist(), json.loads(MNIST_SCHEDULER.read_text())
        sample(probe((1, 28, 28)), "-n", 12)
        start = np.load("calls.npz")["start"]
        converged = at_defaults(network, "DDIM", config, config["num_train_timesteps"], start)

        def error(images):
            return round(float(np.sqrt(np.square(images - converged).mean((1, 2, 3))).mean()), 4)

        for steps in (10, 25):
            ours = error(sample("mnist.json", "-n", 12, "--steps", steps))
            theirs = {name: error(at_defaults(network, name, config, steps, start)) for name in SCHEDULERS.split()}
            print(f"MNIST, {steps} steps: Ebb {ours}, diffusers {theirs}")
            self.assertLess(ours, min(theirs.values()))

    def test_mnist_draws_strokes_on_black_in_one_process_and_across_four(self):
        self.assertEqual(ebb("mnist.json", "-n", 16, "-o", "one.png").returncode, 0)
        with cluster() as nats:
            self.assertEqual(ebb("mnist.json", "-n", 16, "-o", "four.png", nats).returncode, 0)
        self.assertEqual(Path("one.png").read_bytes(), Path("four.png").read_bytes())
        pixels = np.asarray(Image.open("one.png"))
        self.assertGreater((pixels < 32).mean(), 0.65)
        self.assertGreater((pixels > 200).mean(), 0.03)

    def test_unet_agrees_with_diffusers(self):
        network = tiny_unet("plain", diffusers.DDPMScheduler())
        options = ["-n", 4, "--solver", "ddim", "--steps", 10]
        want = diffusers_loop(
            lambda x, t: network(x, t).sample,
            f"plain/{unet.SCHEDULER}",
            "ddim",
            options,
            (3, 8, 8),
        )
        self.agree("UNet, ddim, --exec", sample(python(unet.__file__, "plain"), *options), want)
        self.agree("UNet, ddim, ONNX", sample("plain/model.yaml", *options), want)

    def test_guided_unet_agrees_with_diffusers(self):
        scheduler = diffusers.DPMSolverMultistepScheduler(prediction_type="v_prediction", beta_schedule="scaled_linear")
        network = tiny_unet("guided", scheduler, num_class_embeds=11)

        def guided(x, t):
            wanted, null = (network(x, t, torch.full([len(x)], label)).sample for label in (7, 10))
            return null + 3 * (wanted - null)

        options = [
            "-n",
            4,
            "--solver",
            "dpmpp-2m",
            even_timesteps(f"guided/{unet.SCHEDULER}", 10),
        ]
        want = diffusers_loop(guided, f"guided/{unet.SCHEDULER}", "dpmpp-2m", options, (3, 8, 8))
        options += ["--given", "class=7", "--guidance", 3]
        self.agree(
            "guided UNet, dpmpp-2m, --exec",
            sample(python(unet.__file__, "guided"), *options),
            want,
        )
        self.agree("guided UNet, dpmpp-2m, ONNX", sample("guided/model.yaml", *options), want)

    def test_a_trained_flow_samples_its_class(self):
        torch_module.train("clusters.pt")
        rows = sample(python(torch_module.__file__, "clusters.pt"), "--given", "class=2")
        np.testing.assert_allclose([rows.mean(0), rows.std(0)], [[0, 1.5], [0.2, 0.2]], atol=0.04)

    def test_filled_digits_keep_their_known_pixels(self):
        digits = sample("mnist.json", "-n", 4)
        mask = np.zeros((28, 28), np.uint8)
        mask[14:] = 255
        Image.fromarray(mask).save("mask.png")
        line = "ebb impute rows.npy --model mnist.json --mask mask.png --seed 1 -o filled.npy"
        subprocess.run(line.split(), timeout=300, check=True)
        filled = np.load("filled.npy")
        np.testing.assert_array_equal(filled[..., :14, :], digits[..., :14, :])
        new = filled[..., 14:, :]
        self.assertLess(np.abs(new).max(), 0.8)
        self.assertGreater((new < -0.375).mean(), 0.65)
        self.assertGreater((new > 0.25).mean(), 0.03)

    def test_prompted_latents_are_decoded_in_one_process_and_across_four(self):
        prompts = np.random.default_rng(1).normal(size=(3, 5)).astype(np.float32)
        np.save("prompts.npy", prompts)
        options = ["-n", 300, "--condition", "prompts.npy", "--guidance", 2]
        options += ["--given", "1=0.5", "--particles", 2, "--steps", 30]
        latents = sample(python(latent.__file__), *options, "--latents")
        want = 2 * latent.centre(prompts) - latent.centre(0 * prompts)
        want[:, 0, 0, 0] = 0.5
        np.testing.assert_allclose(latents.reshape(100, *want.shape).mean(0), want, atol=0.4)
        Path("latent.yaml").write_text("kind: external\nname: latent\n")
        with cluster(python(latent.__file__)) as nats:
            images = sample("latent.yaml", nats, *options)
        self.agree("decoded latents", images, latent.decode(latents))

    def test_killing_the_child_loses_nothing(self):
        options = ["-n", 40, "--batch", 8]
        want = sample(probe(), *options)
        Path("probe.yaml").write_text("kind: external\nname: probe\n")
        with cluster(probe(fault="die once")) as nats:
            np.testing.assert_array_equal(sample("probe.yaml", nats, *options), want)
        self.assertTrue(Path("died").exists())

    def test_a_fault_fails_the_job_with_its_cause(self):
        for fault, cause, *flags in [
            ("raise", "ValueError: no such layer"),
            ("shape", "shape [2 4 4], and must in the shape [2 1 4 4]"),
            ("nothing", "TypeError"),
            ("nan", "row 0 is not finite"),
            ("hang", "silent for 3s", "--exec-timeout=3s"),
        ]:
            done = ebb(probe(fault=fault), "-n", 2, "-q", *flags)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)

    def test_a_machine_without_the_runtime_says_how_to_get_it(self):
        environment = os.environ | {"EBB_ONNXRUNTIME": "absent.so"}
        command = ["ebb", "sample", "mnist.json"]
        done = subprocess.run(
            command,
            env=environment,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(done.returncode, 1)
        self.assertIn("onnxruntime-cpp", done.stderr)


if __name__ == "__main__":
    unittest.main(warnings="ignore")
