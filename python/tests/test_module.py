"""Samples a PyTorch module in this process, and through its script. .ci/checks/python starts it."""

import io
import shlex
import subprocess
import sys
import tempfile
import unittest

import ebb
import numpy as np
import torch
import torch_module


class Module(unittest.TestCase):
    def test_it_gives_the_rows_of_its_script(self):
        torch.manual_seed(0)
        network = torch_module.Velocity()
        scheduler = {"schedule": "flow", "num_train_timesteps": 1}
        model = ebb.from_function(network, shape=(2,), scheduler=scheduler, classes=3, null_class=3, batch=16384)
        rows = model.sample(50, seed=1, given={"class": 2}, guidance=2)
        self.assertTrue(network.training)

        with tempfile.NamedTemporaryFile() as weights:
            torch.save(network.state_dict(), weights.name)
            script = shlex.join([sys.executable, torch_module.__file__, weights.name])
            flags = "-n50 --seed=1 --given=class=2 --guidance=2 --format=npy"
            written = subprocess.check_output(["ebb", "-q", "sample", "--exec", script, *flags.split()])
        np.testing.assert_allclose(rows, np.load(io.BytesIO(written)), atol=1e-5)


if __name__ == "__main__":
    unittest.main()
