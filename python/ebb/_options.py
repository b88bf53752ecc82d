"""Keywords, and the fields of the program's options that they set."""

from __future__ import annotations

import datetime
import math
import numbers
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from ebb._errors import OptionError


class ReadOptions(TypedDict, total=False):
    """How to read a table. They are the flags of docs/tables.md."""

    types: Mapping[Any, str]
    drop: Sequence[Any]
    points: bool
    sheet: str
    header: bool
    skip: int
    delimiter: str
    decimal: Literal[".", ","]
    date_order: Literal["dmy", "mdy"]
    encoding: str
    blanks: Sequence[str]
    not_blanks: Sequence[str]


class TrainOptions(TypedDict, total=False):
    """The size of a model, what it may keep, and which rules it must. They are the flags of `ebb train`."""

    width: int
    depth: int
    updates: int
    minibatch: int
    spectral_norm: bool
    min_subjects: int
    subjects: Sequence[Any]
    public: Sequence[Any]
    rules: Sequence[str]
    no_rules: Sequence[str]


class KeyOptions(TypedDict, total=False):
    """Foreign keys in place of those that are declared or inferred: "CHILD.COLUMN=PARENT.COLUMN", or a dict of the two."""

    keys: Sequence[str] | Mapping[str, str | None]


class SequenceOptions(TypedDict, total=False):
    """How the rows of one parent or subject follow each other."""

    order_by: Sequence[Any]
    independent: bool


class PublicTables(TypedDict, total=False):
    """The tables whose copy is no leak."""

    public: Sequence[str]


class SolverOptions(TypedDict, total=False):
    """How the diffusion is run backwards. They are the flags of docs/solvers.md."""

    steps: int
    solver: str
    grid: str
    process: str
    sigma_min: float
    sigma_max: float
    sigmas: Sequence[float]


class JobOptions(TypedDict, total=False):
    precision: Literal["int16", "float32"]
    batch: int


class SteerOptions(TypedDict, total=False):
    """How a model of points is conditioned. They are the flags of docs/conditioning.md."""

    guidance: float
    particles: int


class DrawOptions(SteerOptions, total=False):
    time: float
    latents: bool


class FlowOptions(TypedDict, total=False):
    """How the density of points is found. They are the flags of docs/likelihood.md."""

    flow: bool
    sigma: float
    probes: int
    tolerance: float
    seed: int


class Limits(TypedDict, total=False):
    """The most that the figures of a comparison may be. They are the flags of `ebb compare`."""

    max_w2: float
    max_ratio: float
    max_shape: float
    max_trend: float
    max_copies: float


class LearnOptions(ReadOptions, TrainOptions, KeyOptions, SequenceOptions, total=False): ...


class SampleOptions(DrawOptions, SolverOptions, JobOptions, total=False): ...


class ImputeOptions(ReadOptions, TrainOptions, SteerOptions, SolverOptions, JobOptions, total=False): ...


class DenoiseOptions(ReadOptions, SolverOptions, JobOptions, total=False): ...


class LikelihoodOptions(ReadOptions, FlowOptions, total=False): ...


class CompareOptions(ReadOptions, KeyOptions, PublicTables, Limits, total=False): ...


_TEXT_LISTS = {"drop", "blanks", "not_blanks", "subjects", "public", "rules", "no_rules", "keys", "order_by"}


def check(options: Mapping[str, Any], known: type) -> None:
    """Refuse a keyword that a verb does not take."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"there is no keyword {name}=: the options are {', '.join(known.__annotations__)}")


def fields(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    """Return the options of one group, as the program names them."""
    return {
        name.replace("_", ""): plain(name, value) for name, value in options.items() if name in group.__annotations__ and value is not None
    }


def training(options: Mapping[str, Any]) -> dict[str, Any]:
    return fields(options, TrainOptions) | fields(options, SequenceOptions)


def job(options: Mapping[str, Any]) -> dict[str, Any]:
    return fields(options, JobOptions) | {"solver": fields(options, SolverOptions)}


def plain(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if name == "keys" and isinstance(value, Mapping):
        return [f"{child}={parent or ''}" for child, parent in value.items()]
    if name in _TEXT_LISTS:
        return [str(item) for item in (value if _is_several(value) else [value])]
    if name == "types":
        return {str(column): kind for column, kind in dict(value).items()}
    if name in ("delimiter", "decimal"):
        if not isinstance(value, str) or len(value) != 1:
            raise OptionError(f"{name}= takes one character, not {value!r}")
        return ord(value)
    if isinstance(value, int | float) and not 0 <= value < math.inf:
        raise OptionError(f"{name}= takes a number from 0 up, not {value}")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def whole(name: str, value: Any, least: int = 0) -> int:
    """Return a count, which may be written as 1e6."""
    if not isinstance(value, numbers.Real) or not least <= float(value) <= 2.0**64 or value % 1:
        raise OptionError(f"{name}= takes a whole number from {least} up, not {value!r}")
    return math.floor(value) if isinstance(value, float) else int(value)  # type: ignore[call-overload]


def scale(value: Any) -> float:
    if value is not None and not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise OptionError(f"scale= takes a number above 0, not {value!r}")
    return float(value or 1)


def refuse(reason: str, **keywords: Any) -> None:
    """Raise an error for the first of some keywords that has a value."""
    for name, value in keywords.items():
        if value is not None:
            raise OptionError(f"{name}= {reason}")


def seed(value: int | None) -> int:
    """Return the seed, or else draw one."""
    return secrets.randbits(32) if value is None else whole("seed", value)


def conditions(given: Mapping[Any, Any] | None) -> list[str]:
    """Return given values as `--given` takes them."""
    texts = []
    for column, value in (given or {}).items():
        if isinstance(value, tuple):
            if len(value) != 2:
                raise OptionError(f"given= takes a range as (low, high), and alternatives as a list, not {value!r}")
            values = ["..".join(map(_spell, value))]
        elif isinstance(value, range) and value and value.step == 1:
            values = [f"{value[0]}..{value[-1]}"]
        else:
            values = [_spell(one) for one in (value if _is_several(value) else [value])]
        if not values:
            raise OptionError(f"given= has no value for column {column!r}")
        texts += [f"{column}={text}" for text in values]
    return texts


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _spell(value: Any) -> str:
    if isinstance(value, np.datetime64):
        value = value.astype("M8[us]").item()
    elif isinstance(value, np.timedelta64):
        value = value.astype("m8[us]").item()
    if value is None or type(value).__name__ in ("NAType", "NaTType") or isinstance(value, float) and math.isnan(value):
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat("T" if value.tzinfo else " ")
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        sign = "-" if value.total_seconds() < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return str(value)
