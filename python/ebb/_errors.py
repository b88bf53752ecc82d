"""The exceptions."""

from __future__ import annotations

from ebb._reports import Comparison


class Error(Exception):
    """Ebb refused the work, or failed at it. The message is Ebb's own."""


class OptionError(Error, ValueError):
    """A call is wrong, whatever its data holds."""


class MissingFileError(Error, FileNotFoundError):
    """A path names no file."""


class CheckError(Error):
    """A comparison is above one of its limits."""

    report: Comparison
