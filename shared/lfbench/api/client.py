"""A typed client of the gateway."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar
from urllib.parse import quote
from uuid import uuid4

import httpx
from pydantic import BaseModel, TypeAdapter, ValidationError
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from lfbench.api.analyses import Analysis, AnalysisOptions, AnalysisRequest
from lfbench.api.common import Page, Problem
from lfbench.api.keys import Key, KeyRequest, NewKey
from lfbench.api.leaderboard import Leaderboard
from lfbench.api.packages import UploadedPackage
from lfbench.api.protocols import Protocol, ProtocolRequest
from lfbench.api.scenes import Scene
from lfbench.api.studies import Link, LinksRequest, ObserverProgress, RunStudyRequest, Study, StudyRequest
from lfbench.api.submissions import JobInfo, Submission, SubmissionRequest
from lfbench.api.upload import as_one_file
from lfbench.atomic import replacing, replacing_set
from lfbench.errors import InputError
from lfbench.report.results import Results

Model = TypeVar("Model", bound=BaseModel)

_LONG_POLL_SECONDS = 25
_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 120


class RefusedError(InputError):
    """The gateway refused a request for a reason that the caller can mend."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


class UnavailableError(ConnectionError):
    """The gateway did not answer, or could not serve."""


class Client:
    def __init__(self, url: str, key: str) -> None:
        if not (key.isascii() and key.strip().isprintable() and key.strip()):
            raise InputError("the API key is empty or holds characters that no key has; copy it again")
        if not url.startswith(("http://", "https://")):
            raise InputError(f"the gateway's address {url!r} must start with http:// or https://")
        self._url = url
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers={"Authorization": f"Bearer {key.strip()}"},
            timeout=httpx.Timeout(3600, connect=10),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._http.close()

    def create_key(self, request: KeyRequest) -> NewKey:
        return self._ask(NewKey, "POST", "keys", json=request.model_dump(mode="json"))

    def keys(self) -> Iterator[Key]:
        return self._pages(Page[Key], "keys")

    def revoke_key(self, key_id: int) -> None:
        self._send("DELETE", "keys", str(key_id))

    def upload_scene(self, name: str, path: Path, *, hidden: bool = False, **options: str) -> Scene:
        """`options` are reading options. A folder is sent as a zip."""
        with as_one_file(path) as file, file.open("rb") as content:
            query = {"name": name, "filename": file.name, "hidden": hidden, **options}
            return self._ask(Scene, "POST", "scenes", params=query, content=content)

    def scenes(self) -> Iterator[Scene]:
        return self._pages(Page[Scene], "scenes")

    def download_scene(self, name: str, destination: Path) -> None:
        """As a zip of JPEG Pleno PPM files, which `lfbench.read` opens."""
        self._download(destination, "scenes", name, "views.zip")

    def delete_scene(self, name: str) -> None:
        self._send("DELETE", "scenes", name)

    def create_protocol(self, request: ProtocolRequest) -> Protocol:
        return self._ask(Protocol, "POST", "protocols", json=request.model_dump(mode="json"))

    def protocols(self) -> Iterator[Protocol]:
        return self._pages(Page[Protocol], "protocols")

    def protocol(self, name: str) -> Protocol:
        return self._ask(Protocol, "GET", "protocols", name)

    def leaderboard(self, protocol: str) -> Leaderboard:
        return self._ask(Leaderboard, "GET", "protocols", protocol, "leaderboard")

    def delete_protocol(self, name: str) -> None:
        self._send("DELETE", "protocols", name)

    def upload_package(self, path: Path) -> UploadedPackage:
        """A folder or an archive. A condition names it by the digest that comes back."""
        with as_one_file(path) as file, file.open("rb") as content:
            return self._ask(UploadedPackage, "POST", "packages", content=content)

    def packages(self) -> Iterator[UploadedPackage]:
        return self._pages(Page[UploadedPackage], "packages")

    def delete_package(self, digest: str) -> None:
        self._send("DELETE", "packages", digest)

    def submit(self, request: SubmissionRequest, idempotency_key: str | None = None) -> Submission:
        """If the answer is lost this asks again, under a key that keeps it from being submitted twice."""
        options: dict[str, Any] = {
            "json": request.model_dump(mode="json"),
            "headers": {"Idempotency-Key": idempotency_key or uuid4().hex},
        }
        response = _patiently(lambda: self._send("POST", "submissions", **options), seconds=5)
        return Submission.model_validate_json(response.content)

    def submissions(self) -> Iterator[Submission]:
        return self._pages(Page[Submission], "submissions")

    def status(self, submission: str) -> Submission:
        return self._ask(Submission, "GET", "submissions", submission)

    def watch(self, submission: str) -> Iterator[Submission]:
        """Each new status until the submission ends, riding out a restart of the gateway."""
        # No status has this ETag, so the first answer comes at once.
        headers = {"If-None-Match": '"none"'}
        options: dict[str, Any] = {"params": {"wait": _LONG_POLL_SECONDS}, "timeout": 2 * _LONG_POLL_SECONDS}
        while True:
            response = _patiently(
                lambda: self._send("GET", "submissions", submission, headers=headers, **options), _PATIENCE_SECONDS
            )
            if response.status_code != httpx.codes.NOT_MODIFIED:
                headers["If-None-Match"] = response.headers["ETag"]
                yield (status := Submission.model_validate_json(response.content))
                if status.state != "running":
                    return

    def wait(self, submission: str) -> Submission:
        *_, last = self.watch(submission)
        return last

    def jobs(self, submission: str) -> Iterator[JobInfo]:
        return self._pages(Page[JobInfo], "submissions", submission, "jobs")

    def job_log(self, submission: str, key: str) -> str:
        return self._send("GET", "submissions", submission, "jobs", key, "log").text

    def results(self, submission: str) -> Results:
        return self._ask(Results, "GET", "submissions", submission, "results")

    def download_result(self, submission: str, name: str, destination: Path) -> None:
        """`name` is that of a file which a local run writes, such as report.html."""
        self._download(destination, "submissions", submission, "results", name)

    def cancel(self, submission: str) -> Submission:
        return self._ask(Submission, "POST", "submissions", submission, "cancel")

    def retry(self, submission: str) -> Submission:
        return self._ask(Submission, "POST", "submissions", submission, "retry")

    def publish(self, submission: str, *, published: bool = True) -> None:
        self._send("PUT" if published else "DELETE", "submissions", submission, "publication")

    def delete(self, submission: str) -> None:
        self._send("DELETE", "submissions", submission)

    def analyse(self, request: AnalysisRequest) -> Analysis:
        fields = {"scale": request.scale.model_dump_json(), "evaluation": request.evaluation.model_dump_json()}
        fields |= {"name": request.name} if request.name else {}
        files = [(table.role, (table.name, table.content)) for table in request.tables]
        return self._ask(Analysis, "POST", "analyses", data=fields, files=files)

    def analyses(self) -> Iterator[Analysis]:
        return self._pages(Page[Analysis], "analyses")

    def watch_analysis(self, analysis: str) -> Iterator[Analysis]:
        """Each new status until the analysis ends."""
        last = None
        while not last or last.state == "running":
            time.sleep(_POLL_SECONDS if last else 0)
            response = _patiently(lambda: self._send("GET", "analyses", analysis), _PATIENCE_SECONDS)
            if (status := Analysis.model_validate_json(response.content)) != last:
                yield (last := status)

    def download_analysis(self, analysis: Analysis, folder: Path) -> None:
        with replacing_set(folder, analysis.files) as stage:
            for name in analysis.files:
                self._download(stage / name, "analyses", analysis.id, "files", *name.split("/"))

    def delete_analysis(self, analysis: str) -> None:
        self._send("DELETE", "analyses", analysis)

    def create_study(self, request: StudyRequest | RunStudyRequest, *, dry_run: bool = False) -> Study:
        """One from a local run opens when `upload_field` has been given each of its `missing` fields."""
        path = "studies" if isinstance(request, StudyRequest) else "run-studies"
        return self._ask(Study, "POST", path, params={"dry_run": dry_run}, json=request.model_dump(mode="json"))

    def upload_field(self, study: str, digest: str, file: Path) -> Study:
        """`file` is that field in the run's store."""
        with file.open("rb") as content:
            return self._ask(Study, "PUT", "studies", study, "fields", digest, content=content)

    def studies(self) -> Iterator[Study]:
        return self._pages(Page[Study], "studies")

    def study(self, study: str) -> Study:
        return self._ask(Study, "GET", "studies", study)

    def issue_links(self, study: str, request: LinksRequest) -> list[Link]:
        response = self._send("POST", "studies", study, "observers", json=request.model_dump(mode="json"))
        return TypeAdapter(list[Link]).validate_json(response.content)

    def reissue_link(self, study: str, observer: str) -> Link:
        """The observer keeps their votes, and the earlier link stops working."""
        return self._ask(Link, "POST", "studies", study, "observers", observer, "link")

    def address(self, link: Link) -> str:
        return f"{self._url.rstrip('/')}/{link.path}"

    def observers(self, study: str) -> Iterator[ObserverProgress]:
        return self._pages(Page[ObserverProgress], "studies", study, "observers")

    def download_votes(self, study: str, destination: Path) -> None:
        self._download(destination, "studies", study, "votes.csv")

    def close_study(self, study: str, options: AnalysisOptions) -> Study:
        """`watch_analysis` follows the `analysis` that comes back."""
        return self._ask(Study, "POST", "studies", study, "close", json=options.model_dump(mode="json"))

    def reopen_study(self, study: str) -> Study:
        return self._ask(Study, "POST", "studies", study, "reopen")

    def delete_study(self, study: str) -> None:
        self._send("DELETE", "studies", study)

    def _ask(self, model: type[Model], method: str, *path: str, **options: Any) -> Model:
        return model.model_validate_json(self._send(method, *path, **options).content)

    def _pages(self, model: type[Page[Model]], *path: str) -> Iterator[Model]:
        offset: int | None = 0
        while offset is not None:
            page = self._ask(model, "GET", *path, params={"offset": offset, "limit": 200})
            yield from page.items
            offset = page.next_offset

    def _download(self, destination: Path, *path: str) -> None:
        response = self._send("GET", *path, stream=True)
        try:
            with replacing(destination) as partial, partial.open("wb") as file:
                file.writelines(response.iter_bytes())
        except httpx.TransportError as error:
            raise UnavailableError(f"the download from {self._url} broke off ({error})") from error
        finally:
            response.close()

    def _send(self, method: str, *path: str, stream: bool = False, **options: Any) -> httpx.Response:
        request = self._http.build_request(method, "/".join(quote(part, safe="") for part in path), **options)
        try:
            response = self._http.send(request, stream=stream)
        except httpx.TransportError as error:
            raise UnavailableError(f"no answer from the gateway at {self._url} ({error})") from error
        if response.is_success or response.status_code == httpx.codes.NOT_MODIFIED:
            return response
        try:
            problem = Problem.model_validate_json(response.read())
        except ValidationError:
            detail = f"{self._url} answered {response.status_code}, and not as an lfbench gateway does"
            problem = Problem(title=response.reason_phrase, status=response.status_code, detail=detail)
        raise UnavailableError(problem.detail) if response.is_server_error else RefusedError(problem)


def _patiently(request: Callable[[], httpx.Response], seconds: float) -> httpx.Response:
    retrying = Retrying(
        retry=retry_if_exception_type(UnavailableError),
        stop=stop_after_delay(seconds),
        wait=wait_fixed(1),
        reraise=True,
    )
    return retrying(request)
