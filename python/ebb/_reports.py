"""What compare and inspect return."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, repr=False)
class Inspection:
    """How Ebb reads some rows, or what a model holds. It prints as `ebb inspect` does."""

    figures: dict[str, Any]
    """The object of `ebb inspect --json`."""
    text: str

    @property
    def columns(self) -> dict[str, dict[str, Any]]:
        """Each column's kind, levels and spelling, by its name."""
        return {column["name"]: column for column in self.figures.get("columns", [])}

    @property
    def tables(self) -> dict[str, dict[str, Any]]:
        """The keys, structure and rules of each table of a database, by its name."""
        return {table["name"]: table for table in self.figures.get("tables", [])}

    def __repr__(self) -> str:
        return self.text.rstrip()


@dataclass(frozen=True, repr=False)
class Comparison:
    """How far rows are from a reference. It prints as `ebb compare` does, and draws its charts in Jupyter."""

    figures: dict[str, Any]
    """The object of `ebb compare --json`."""
    text: str
    html: str
    """A page that needs no other file."""
    passes: bool
    """The verdict is not bad, and the rows were enough to judge."""
    plan: Any = None
    """With `plan=True`, an array with the fields `row_a`, `row_b`, `mass` and `distance`. Rows count from 0."""
    potentials: Any = None
    """With `plan=True`, an array for each side, with the fields `row` and `potential`."""

    @property
    def verdict(self) -> str:
        """Whether the rows can stand in for real ones, in a sentence."""
        return str(self.figures["verdict"]["sentence"])

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles away from the notebook's.
        style = "width: 100%; height: 48rem; border: 0; resize: vertical"
        return f'<iframe sandbox title="Comparison" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def coupling(result: dict[str, Any]) -> tuple[Any, Any]:
    """Return the plan and the potentials of a comparison, if it has them."""
    if (found := result.get("coupling")) is None:
        return None, None
    moves = [(move["From"], move["To"], move["Mass"], move["Length"]) for move in found["Moves"]]
    plan = np.rec.array(moves, dtype=[("row_a", "i8"), ("row_b", "i8"), ("mass", "f8"), ("distance", "f8")])
    sides = zip(found["Rows"], found["Potentials"], strict=True)
    return plan, tuple(np.rec.fromarrays(side, dtype=[("row", "i8"), ("potential", "f8")]) for side in sides)
