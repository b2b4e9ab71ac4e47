"""A limit on request bodies, enforced as they stream in."""

import re
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lfbench_gateway.problems import ProblemError

MAX_DOCUMENT_BYTES = 2**20


class BodyLimit:
    """FastAPI reads a JSON body before it checks the key, so anyone could otherwise fill the memory."""

    def __init__(self, app: ASGIApp, uploads: Mapping[str, int]) -> None:
        """`uploads` gives patterns of the paths that take more than a document, with their limits."""
        self._app = app
        self._limits = uploads

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        def check(size: int) -> None:
            matching = (limit for path, limit in self._limits.items() if re.fullmatch(path, scope["path"]))
            if size > (limit := next(matching, MAX_DOCUMENT_BYTES)):
                raise ProblemError(413, f"it is past the limit of {limit:,} bytes", "body")

        async def limited() -> Message:
            nonlocal received
            check(int(Headers(scope=scope).get("content-length", 0)))
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        await self._app(scope, limited if scope.get("method") in ("POST", "PUT") else receive, send)
