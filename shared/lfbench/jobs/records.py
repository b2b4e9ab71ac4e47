"""The small documents that jobs leave in the store, and the names under which they lie."""

from pydantic import BaseModel, ConfigDict

from lfbench.codecs.encoding import Encoding
from lfbench.codecs.external.packaged import Packaged, Promise
from lfbench.codecs.usage import Usage
from lfbench.jobs.keys import content_key
from lfbench.lightfield.geometry import Geometry, Index

PICTURE_VERSION = 1
NOT_EVALUATED = "not-evaluated.txt"
"""The member of an analysis's archive that says why it has a scale but no evaluation."""


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class StoredField(Frozen):
    """A light field in the store, named by the hash of its content."""

    digest: str
    geometry: Geometry

    @property
    def name(self) -> str:
        return f"fields/{self.digest}"


class Outcome(Frozen):
    """What a handler made."""

    field: StoredField | None = None
    encoding: Encoding | None = None
    archive: str | None = None
    """The name of an analysis's outputs."""
    promise: Promise = Promise()
    """Of an encode."""
    usage: Usage | None = None
    """Of a decode, if a decoder ran."""
    log: str = ""
    """The end of what a proponent's program printed."""

    @property
    def names(self) -> list[str]:
        """The objects without which the job is not finished."""
        return [
            *([self.field.name] if self.field else []),
            *([bitstream_name(self.encoding.sha256)] if self.encoding else []),
            *([self.archive] if self.archive else []),
        ]


class Record(Frozen):
    """A finished job. It is written last, after everything that it names."""

    outcome: Outcome
    seconds: float
    versions: dict[str, str]


class Failure(Frozen):
    kind: str
    cause: str
    log: str = ""


class StoredScore(Frozen):
    """One metric on one stimulus, not yet pooled."""

    per_view: list[list[float]] | None
    reason: str | None
    whole_field: float | None = None
    """The value of a metric that has none by view."""
    versions: dict[str, str]


class Pictures(Frozen):
    """Images as data URLs: a reference has `crop` and `context`, a stimulus `crop` and `error`."""

    images: dict[str, str]


def record_name(key: str) -> str:
    return f"records/{key}"


def bitstream_name(sha256: str) -> str:
    return f"bitstreams/{sha256}"


def bundle_name(digest: str) -> str:
    return f"packages/{digest}"


def table_name(sha256: str) -> str:
    return f"tables/{sha256}"


def analysis_name(key: str) -> str:
    return f"analyses/{key}"


def packaged_names(packaged: Packaged) -> list[str]:
    bundles = [bundle_name(digest) for digest in (packaged.code, packaged.views) if digest]
    return [*bundles, bitstream_name(packaged.bitstream)] if packaged.bitstream else bundles


def score_name(reference: StoredField, distorted: StoredField, variant: str) -> str:
    return f"scores/{content_key(reference.digest, distorted.digest, variant)}"


def pictures_name(reference: StoredField, distorted: StoredField | None, view: Index) -> str:
    """Without `distorted`, the reference's own pictures."""
    return f"pictures/{content_key(reference.digest, distorted and distorted.digest, view, PICTURE_VERSION)}"
