"""A model for the checks: it prints, records its calls in calls.npz, and misbehaves on request."""

import json
import os
import signal
import sys
import types
from pathlib import Path

import numpy as np

print("printed before the import")
from ebb_model import serve

shape, scheduler, fault = json.loads(sys.argv[1]), Path(sys.argv[2]).read_text(), sys.argv[3]
calls: list = []


def predict(x, t):
    calls.append((x.copy(), t[0]))
    print("printed by Python")
    os.write(1, b"printed by a library\n")
    np.savez("calls.npz", start=calls[0][0], times=[time for _, time in calls])
    if fault == "raise":
        raise ValueError("no such layer")
    if fault == "hang":
        signal.pause()
    if fault == "die once" and len(calls) == 7 and not Path("died").exists():
        Path("died").touch()
        os.kill(os.getpid(), signal.SIGKILL)
    x *= 0.9  # in place, as a network may
    return {"shape": x[:, 0], "nothing": None, "nan": x * np.nan}.get(fault, np.asfortranarray(x, np.float64))


config = types.SimpleNamespace(to_json_string=lambda: scheduler)
serve(predict, name="probe", shape=shape, weights={"gain": 0.9}, scheduler=config)
