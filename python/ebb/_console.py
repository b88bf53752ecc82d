"""Progress bars and notes."""

from __future__ import annotations

import sys
from typing import Any


class Console:
    """Shows what the program says during one call, on standard error."""

    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet
        self._bar: Any = None

    def show(self, event: dict[str, Any]) -> None:
        """Show a note, a warning or a report of progress. A quiet console shows only warnings."""
        if self._quiet and event["event"] != "warning":
            return
        if progress := event.get("progress"):
            self._advance(progress)
        elif self._bar is not None:
            self._bar.write(event["text"], file=sys.stderr)
        else:
            print(event["text"], file=sys.stderr)

    def _advance(self, progress: dict[str, Any]) -> None:
        if self._bar is None:
            watched = sys.stderr.isatty() or "ipykernel" in sys.modules  # a log would keep every redrawing
            if progress["Ended"] or not watched:
                return
            from tqdm import tqdm

            self._bar = tqdm(desc=progress["Task"], unit=" " + progress["Unit"], initial=progress["Done"], leave=False)
        self._bar.total = progress["Total"] or None
        self._bar.update(progress["Done"] - self._bar.n)
        if progress["Ended"]:
            self.close()

    def close(self) -> None:
        """Take the bar away."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None
