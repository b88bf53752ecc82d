"""Calls to `ebb bridge`, whose protocol is in internal/app/bridge.

A child serves one call at a time, and then waits for the next. It holds nothing that cannot be given
to another, so a call that goes wrong simply ends it.
"""

from __future__ import annotations

import atexit
import collections
import contextlib
import io
import json
import os
import struct
import subprocess
import tempfile
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, cast

from ebb._console import Console
from ebb._errors import Error, MissingFileError, OptionError
from ebb._program import PROGRAM

_LENGTHS = struct.Struct("<QQ")  # of a message's header and body
_ERRORS = {"options": OptionError, "missing": MissingFileError}
_GRACE = 5  # seconds in which a child may cancel its job
_MOST_IDLE = 4

Bytes = bytes | memoryview


@dataclass(frozen=True, eq=False)
class Source:
    """What a child needs to load a model."""

    name: str
    data: bytes
    """The model's file, or the greeting of a function, or nothing if a cluster serves it."""
    answer: Callable[[bytes], bytes] | None = None
    """Turns the frame of a call into that of its reply, if the model is a function."""
    explored: str = ""
    """What exploring found, if the model is a density."""
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Reply:
    result: Any
    data: io.BytesIO
    tables: dict[str, io.BytesIO]
    """The data of each table of a database."""


class _Child:
    def __init__(self, settings: dict[str, str]) -> None:
        if not PROGRAM.exists():
            raise Error(f"this is the package's source, which has no program: run pip install {PROGRAM.parents[2]}")
        self.settings = settings
        self.models: weakref.WeakValueDictionary[str, Source] = weakref.WeakValueDictionary()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the child)
        others = {name: value for name, value in os.environ.items() if not name.startswith("EBB_")}
        # In a session of its own, an interrupt at the prompt does not end it.
        self.process = subprocess.Popen(
            [PROGRAM, "bridge"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            env={**others, **settings},
            start_new_session=True,
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies = cast(io.RawIOBase, self.process.stdout)
        _children.add(self)

    def call(self, request: dict[str, Any], bodies: Sequence[Bytes], console: Console, model: Source | None) -> Reply:
        self._send(request | {"keep": list(self.models), "folder": os.getcwd()}, bodies)
        data = io.BytesIO()
        tables: dict[str, io.BytesIO] = collections.defaultdict(io.BytesIO)
        while True:
            header_size, body_size = _LENGTHS.unpack(self._read(_LENGTHS.size))
            event, body = json.loads(self._read(header_size)), self._read(body_size)
            match event["event"]:
                case "data":
                    (tables[event["table"]] if "table" in event else data).write(body)
                case "predict" if model and model.answer:
                    self._send({}, [model.answer(bytes(body))])
                case "done":
                    data.seek(0)
                    return Reply(event["result"], data, tables)
                case "error":
                    raise _ERRORS.get(event.get("kind"), Error)(event["text"])
                case _:
                    console.show(event)

    def load(self, model: Source, console: Console) -> Reply:
        request = {"verb": "load", "model": model.key, "path": model.name, "served": model.answer is not None}
        reply = self.call(request | ({"explored": model.explored} if model.explored else {}), [model.data], console, model)
        self.models[model.key] = model
        return reply

    def _send(self, request: dict[str, Any], bodies: Sequence[Bytes]) -> None:
        header = json.dumps(request, allow_nan=False).encode()
        try:
            for part in _LENGTHS.pack(len(header), sum(map(len, bodies))) + header, *bodies:
                rest = memoryview(part)
                while rest:
                    rest = rest[self._requests.write(rest) :]
        except OSError:
            raise self._stopped() from None

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = self._replies.readinto(rest)
            if not count:
                raise self._stopped()
            rest = rest[count:]
        return data

    def _stopped(self) -> Error:
        status = self.process.wait()
        self._log.seek(0)
        said = self._log.read(4000).decode(errors="replace").strip().removeprefix("ebb: ")
        return Error(said or f"the ebb program stopped with status {status}")

    def hang_up(self) -> None:
        for file in self._requests, self._replies, self._log:
            file.close()

    def end(self) -> None:
        try:
            self.hang_up()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(_GRACE)
        finally:
            self.process.kill()
            self.process.wait()


_children: weakref.WeakSet[_Child] = weakref.WeakSet()
_idle: list[_Child] = []  # threads share it, so it changes only by single calls


def _settings(nats: str | None) -> dict[str, str]:
    """Return the variables that a child starts with. With "" for nats, it reaches no cluster."""
    settings = {name: os.environ[name] for name in os.environ if name.startswith("EBB_")}
    if nats == "":
        return {name: value for name, value in settings.items() if not name.startswith("EBB_NATS")}
    return settings if nats is None else settings | {"EBB_NATS": nats}


def _take(settings: dict[str, str]) -> _Child:
    for child in reversed(_idle.copy()):
        if child.settings == settings:
            with contextlib.suppress(ValueError):  # another thread was first
                _idle.remove(child)
                if child.process.poll() is None:
                    return child
                child.end()
    return _Child(settings)


def _trim(most: int) -> None:
    with contextlib.suppress(IndexError):  # another thread was first
        while len(_idle) > most:
            _idle.pop(0).end()


@contextlib.contextmanager
def _borrow(nats: str | None, quiet: bool) -> Iterator[tuple[_Child, Console]]:
    child, console = _take(_settings(nats)), Console(quiet)
    try:
        yield child, console
    except BaseException:
        child.end()
        raise
    else:
        _idle.append(child)
        _trim(_MOST_IDLE)
    finally:
        console.close()


def call(
    request: dict[str, Any],
    bodies: Sequence[Bytes] = (),
    *,
    model: Source | None = None,
    nats: str | None = "",
    quiet: bool = False,
) -> Reply:
    """Run a verb. With None for nats, the environment says whether that is on a cluster."""
    with _borrow(nats, quiet) as (child, console):
        if model is None:
            return child.call(request, bodies, console, None)
        if model.key not in child.models:
            child.load(model, console)
        return child.call(request | {"model": model.key}, bodies, console, model)


def describe(model: Source, nats: str | None) -> dict[str, Any]:
    """Load a model, and return its description."""
    with _borrow(nats, quiet=False) as (child, console):
        return dict(child.load(model, console).result)


@atexit.register
def close() -> None:
    """End the `ebb` processes that wait for calls. Models stay usable, and the next call starts a new process."""
    _trim(0)


def _disown() -> None:
    """Drop a forked process's ends of the pipes, which would keep the children alive."""
    for child in _children:
        child.hang_up()
        child.process.poll()  # finds that it is not this process's to wait for
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)
