"""The FastAPI application."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from lfbench import __version__
from lfbench.api.analyses import MAX_BYTES
from lfbench.api.common import Problem
from lfbench_gateway.body_limit import BodyLimit
from lfbench_gateway.lab import Lab
from lfbench_gateway.problems import MEDIA_TYPE, answer_with_problems
from lfbench_gateway.routers import (
    analyses,
    closing,
    health,
    jobs,
    keys,
    leaderboard,
    observers,
    observing,
    packages,
    pages,
    protocols,
    results,
    scenes,
    studies,
    submissions,
    views,
)

_MAX_RESULTS_BYTES = 2**28
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused."},
    "5XX": {"model": Problem, "description": "The gateway cannot serve just now."},
}


def create_app(lab: Lab) -> FastAPI:
    # FastAPI's own documentation pages load from a CDN, which a lab may not reach.
    app = FastAPI(
        docs_url=None, redoc_url=None, generate_unique_id_function=lambda route: route.name, responses=_PROBLEMS
    )
    app.state.lab = lab
    # Routes are tried in order, and status polls are by far the most common request.
    for resource in (submissions, jobs, results, leaderboard, protocols, packages, scenes, keys, analyses):
        app.include_router(resource.router, prefix="/v1")
    for resource in (observing, studies, closing, observers, views):
        app.include_router(resource.router, prefix="/v1")
    app.include_router(health.router)
    app.include_router(pages.router)
    uploads = {
        "/v1/scenes|/v1/studies/[^/]+/fields/[^/]+": lab.settings.max_upload_bytes,
        "/v1/packages": lab.settings.max_package_bytes,
        "/v1/analyses": MAX_BYTES,
        "/v1/run-studies": _MAX_RESULTS_BYTES,
    }
    app.add_middleware(BodyLimit, uploads=uploads)
    answer_with_problems(app)
    document = _openapi(app)
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app


def _openapi(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title="lfbench", version=__version__, summary="Submit light-field codecs and get results.", routes=app.routes
    )
    for operations in document["paths"].values():
        for operation in operations.values():
            for status in _PROBLEMS:
                response = operation["responses"][status]
                response["content"] = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return document
