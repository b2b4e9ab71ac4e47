"""The error of a codec that is a program."""

from collections.abc import Iterator
from contextlib import contextmanager

from lfbench.errors import InputError


class CodecFault(InputError):
    """Its message may be shown for a hidden scene: whatever a program printed, wrote or named belongs in `log`."""

    def __init__(self, cause: str, log: str = "") -> None:
        super().__init__(cause)
        self.log = log


@contextmanager
def as_fault(cause: str) -> Iterator[None]:
    """Give `cause` to any other error from inside. Its own words may quote a program's files, and go to the log."""
    try:
        yield
    except CodecFault:
        raise
    except Exception as error:
        raise CodecFault(cause, str(error) if isinstance(error, InputError) else repr(error)) from error
