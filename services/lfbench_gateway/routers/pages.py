"""The pages. They are static and hold no data: their scripts ask the API, with a key or a link's secret."""

from pathlib import Path

from fastapi import APIRouter, Response

from lfbench_gateway.problems import ProblemError

router = APIRouter(include_in_schema=False)

_WEB = Path(__file__).parents[1] / "web"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {file.relative_to(_WEB).as_posix(): file for file in _WEB.rglob("*") if file.suffix in _MEDIA_TYPES}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@router.get("/")
def get_lab_page() -> Response:
    return get_web_file("lab.html")


@router.get("/observe")
def get_observer_page() -> Response:
    return get_web_file("observe.html")


@router.get("/web/{name:path}")
def get_web_file(name: str) -> Response:
    if name not in _FILES:
        raise ProblemError(404, "there is no such file")
    return Response(_FILES[name].read_bytes(), headers=_HEADERS, media_type=_MEDIA_TYPES[_FILES[name].suffix])
