"""What compare and inspect return."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any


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
