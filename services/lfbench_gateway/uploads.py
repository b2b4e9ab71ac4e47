"""Receiving a file as the body of a request."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import anyio
from fastapi import Request
from sqlalchemy.orm import Session

from lfbench.errors import InputError
from lfbench.jobs.store import Store
from lfbench_gateway.database.holdings import discard, hold
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import ProblemError

BINARY: dict[str, Any] = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
BINARY_BODY = {"requestBody": {"required": True, **BINARY}}


@asynccontextmanager
async def received(request: Request, store: Store, suffix: str) -> AsyncIterator[Path]:
    """The body as a scratch file, streamed to the disk. Errors about it do not tell where that is."""
    with store.scratch() as folder:
        path = folder / f"upload{suffix}"
        async with await anyio.open_file(path, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error


@contextmanager
def claiming(lab: Lab, holder: str, names: Collection[str], to_come: Collection[str] = ()) -> Iterator[Session]:
    """A transaction in which `holder` takes the objects that an upload has stored. If it fails, they are freed."""
    try:
        with lab.database.writing() as session:
            if not all(lab.store.exists(name) for name in names):
                raise ProblemError(409, "the same content was deleted during this upload; send it again")
            hold(session, holder, [*names, *to_come])
            yield session
    except ProblemError:
        with lab.database.writing() as session:
            discard(session, names)
        raise
