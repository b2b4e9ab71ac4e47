"""The client, with what a lab needs for its studies."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import TypeAdapter

from lfbench.api.analyses import AnalysisOptions
from lfbench.api.client import Client
from lfbench.api.common import Page
from lfbench.api.studies import Link, LinksRequest, ObserverProgress, RunStudyRequest, Study, StudyRequest


class StudyClient(Client):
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
