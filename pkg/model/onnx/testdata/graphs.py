"""Write the graphs in this folder with the onnx package. Those of `write` predict sample·[1 2 3] + time/1000 + 10·class."""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Port = tuple[str, int, list[int | str]]
FLOAT, DOUBLE, INT32, INT64 = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT32, TensorProto.INT64


def write(name: str, sample: Port, time: Port, label: Port | None = None, *, apart: bool = False) -> None:
    weights = {
        "gain": np.array([1, 2, 3], np.float32),
        "per_time": np.float32(0.001),
        "per_class": np.float32(10),
        "column": np.array([-1, 1, 1], np.int64),
    }
    nodes, terms = [helper.make_node("Mul", [sample[0], "gain"], ["scaled"])], ["scaled"]
    for port, gain in ((time, "per_time"), (label, "per_class")):
        if port:
            nodes += [
                helper.make_node("Cast", [port[0]], [f"{gain}1"], to=FLOAT),
                helper.make_node("Reshape", [f"{gain}1", "column"], [f"{gain}2"]),
                helper.make_node("Mul", [f"{gain}2", gain], [f"{gain}3"]),
            ]
            terms.append(f"{gain}3")
    graph = helper.make_graph(
        [*nodes, helper.make_node("Sum", terms, ["out"])],
        name,
        [helper.make_tensor_value_info(*port) for port in (label, time, sample) if port],
        [helper.make_tensor_value_info("out", *sample[1:])],
        [numpy_helper.from_array(np.asarray(value), key) for key, value in weights.items()],
    )
    save(graph, name, apart=apart)


def save(graph: onnx.GraphProto, name: str, *, apart: bool = False) -> None:
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.checker.check_model(model, full_check=True)
    path = Path(__file__).with_name(f"{name}.onnx")
    path.with_suffix(".data").unlink(missing_ok=True)
    onnx.save(model, path, save_as_external_data=apart, location=f"{name}.data", size_threshold=0)


def write_prompted(name: str, rows: int | str) -> None:
    """Write a graph that adds the mean of some tokens' embeddings, which have more axes than the sample."""
    nodes = [
        helper.make_node("ReduceMean", ["encoder_hidden_states"], ["mean"], axes=[1], keepdims=0),
        helper.make_node("Add", ["x", "mean"], ["out"]),
    ]
    ports = [("encoder_hidden_states", FLOAT, [rows, "tokens", 3]), ("t", FLOAT, [rows]), ("x", FLOAT, [rows, 3])]
    output = helper.make_tensor_value_info("out", FLOAT, [rows, 3])
    save(helper.make_graph(nodes, name, [helper.make_tensor_value_info(*port) for port in ports], [output]), name)


def write_wide() -> None:
    """Write three convolutions of images, of which the first two have wide padding at their sides."""
    random, nodes, weights = np.random.default_rng(1), [], []
    layers = [((2, 1, 3, 8), [1, 4, 1, 3], 1), ((1, 2, 1, 4), [0, 3, 0, 3], 2), ((1, 1, 3, 3), [1, 1, 1, 1], 1)]
    for i, (shape, pads, spacing) in enumerate(layers):
        weights.append(numpy_helper.from_array(random.normal(size=shape).astype(np.float32), f"w{i}"))
        nodes.append(helper.make_node("Conv", [f"x{i}", f"w{i}"], [f"x{i + 1}"], pads=pads, dilations=[1, spacing]))
    first, last = (helper.make_tensor_value_info(name, FLOAT, ["n", 1, 4, 9]) for name in ("x0", "x3"))
    graph = helper.make_graph(nodes, "wide", [first, helper.make_tensor_value_info("t", FLOAT, ["n"])], [last], weights)
    save(graph, "wide")


rows: Port = ("x", FLOAT, ["n", 2, 3])
write("plain", rows, ("t", FLOAT, ["n"]))
write("apart", rows, ("t", FLOAT, ["n"]), apart=True)
write("scalar", rows, ("timestep", INT64, []))
write("single", ("x", FLOAT, ["n", "height", 3]), ("t", DOUBLE, [1]))
write("classes", rows, ("t", FLOAT, ["n", 1]), ("y", INT64, ["n"]))
write("fixed", ("a", FLOAT, [4, 2, 3]), ("b", INT32, [4]), ("c0", INT32, [4]))
write("half", rows, ("t", TensorProto.FLOAT16, ["n"]))
write_wide()
write_prompted("prompted", "n")
write_prompted("prompted4", 4)
