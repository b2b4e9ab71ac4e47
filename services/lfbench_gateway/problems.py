"""Every error as an RFC 9457 problem document."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from lfbench.api.common import DIGEST, ID, SLUG, FieldError, Problem
from lfbench.errors import InputError

MEDIA_TYPE = "application/problem+json"
_PATTERNS = {
    ID: "an id, which has 32 of the characters 0-9 and a-f; copy all of it",
    DIGEST: "a digest, which has 64 of the characters 0-9 and a-f; copy all of it",
    SLUG: "a name; use up to 64 of A-Z, a-z, 0-9 and ._+-, and start with a letter or a digit",
}
log = structlog.get_logger(__name__)


class ProblemError(HTTPException):
    def __init__(self, status: int, detail: str, field: str | None = None) -> None:
        super().__init__(status, f"{field}: {detail}" if field else detail)
        self.errors = [FieldError(field=field, detail=detail)] if field else []


@contextmanager
def blaming(field: str) -> Iterator[None]:
    """Answer an InputError with 422, on `field` or on the part of it that the message begins with."""
    try:
        yield
    except InputError as error:
        place, _, rest = str(error).partition(": ")
        named = place.startswith(f"{field}.")
        raise ProblemError(422, rest if named else str(error), place if named else field) from error


def problem(
    status: int, detail: str, errors: Sequence[FieldError] = (), headers: Mapping[str, str] | None = None
) -> Response:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=_sendable(detail), errors=list(errors))
    challenge = {"WWW-Authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else {}
    return Response(document.model_dump_json(), status, {**challenge, **(headers or {})}, MEDIA_TYPE)


def answer_with_problems(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, error: HTTPException) -> Response:
        return problem(error.status_code, error.detail, getattr(error, "errors", ()), error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        errors = [
            FieldError(
                field=_sendable(".".join(map(str, fault["loc"][1:])) if fault["type"] != "json_invalid" else "")
                or "body",
                detail=_sendable(_cause(fault)),
            )
            for fault in error.errors()[:20]
        ]
        return problem(422, "; ".join(f"{error.field}: {error.detail}" for error in errors), errors)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, _error: ClientDisconnect) -> Response:
        return problem(400, "the request broke off")

    @app.exception_handler(OperationalError)
    @app.exception_handler(OSError)
    async def unavailable(request: Request, error: Exception) -> Response:
        log.warning("cannot serve", path=request.url.path, error=str(error))
        cause = (error.strerror or str(error)) if isinstance(error, OSError) else "the database is unreachable"
        return problem(503, f"{cause}; try again shortly", headers={"Retry-After": "5"})

    @app.exception_handler(Exception)
    async def broken(_: Request, _error: Exception) -> Response:
        return problem(500, "the gateway has a fault, which is in its log")


def _cause(fault: Mapping[str, Any]) -> str:
    if wanted := _PATTERNS.get(fault.get("ctx", {}).get("pattern")):
        return f"{fault['input']!r:.100} is not {wanted}"
    return str(fault["msg"]).removeprefix("Value error, ")


def _sendable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot send back."""
    return text.encode(errors="replace").decode()[:4000]
