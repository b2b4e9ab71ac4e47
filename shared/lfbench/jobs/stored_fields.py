"""Light fields in the store: a zip with a header and one packed member for each view, read one at a time."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Literal
from zipfile import BadZipFile, ZipFile

import imagecodecs
import numpy as np

from lfbench.errors import InputError
from lfbench.jobs.keys import content_key
from lfbench.jobs.records import Frozen, StoredField
from lfbench.jobs.store import Store
from lfbench.jobs.view_packing import pack, unpack
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.views import Camera, Confidence, LazyViews, Pixels, PlacedView, Views
from lfbench.threads import thread_map


class FieldHeader(Frozen):
    format_version: Literal[1] = 1
    geometry: Geometry
    camera: Camera
    has_confidence: bool


def put_field(
    store: Store,
    geometry: Geometry,
    placed: Iterable[PlacedView],
    camera: Camera | None = None,
    confidence: Callable[[int, int], Confidence | None] | None = None,
) -> StoredField:
    """Store views that arrive in any order, under a hash of the samples that no order or packing changes."""

    def packed(item: PlacedView) -> tuple[Index, str, dict[str, bytes]]:
        index, view = item
        if view.shape != (geometry.height, geometry.width, 3) or view.dtype != geometry.sample_type:
            raise ValueError(f"view {index} is {view.dtype} of shape {view.shape}, but the field is {geometry}")
        view = np.ascontiguousarray(view)
        digest, members = hashlib.sha256(view.data), {_member("views", *index): pack(view)}
        if confidence:
            weights = np.ascontiguousarray(confidence(*index), "<f4").tobytes()
            digest.update(weights)
            members[_member("confidence", *index)] = bytes(imagecodecs.zstd_encode(weights, level=1))
        return index, digest.hexdigest(), members

    header = FieldHeader(geometry=geometry, camera=camera or {}, has_confidence=confidence is not None)
    digests = []
    with store.scratch() as folder:
        with ZipFile(folder / "field", "w") as archive:
            archive.writestr("header.json", header.model_dump_json())
            for index, digest, members in thread_map(packed, placed):
                digests.append((index, digest))
                for name, content in members.items():
                    archive.writestr(name, content)
        digests.sort()
        if [index for index, _ in digests] != geometry.indices():
            raise ValueError(f"the {len(digests)} views that came are not each of {geometry} once")
        field = StoredField(digest=content_key(header, digests), geometry=geometry)
        store.put_file(field.name, folder / "field")
    return field


@contextmanager
def opened(store: Store, field: StoredField) -> Iterator[Views]:
    geometry = field.geometry
    # ZipFile counts its open members without a lock.
    lock = Lock()

    def member(name: str) -> bytes:
        with lock, _naming_damage(field):
            return archive.read(name)

    def fetch_view(row: int, column: int) -> Pixels:
        return unpack(member(_member("views", row, column)), geometry.height, geometry.width, geometry.sample_type)

    def fetch_confidence(row: int, column: int) -> Confidence:
        weights = imagecodecs.zstd_decode(member(_member("confidence", row, column)))
        return np.frombuffer(weights, "<f4").reshape(geometry.height, geometry.width)

    with _naming_damage(field):
        archive = ZipFile(store.file(field.name))
    with archive:
        header = FieldHeader.model_validate_json(member("header.json"))
        yield LazyViews(geometry, fetch_view, fetch_confidence if header.has_confidence else None, header.camera)


@contextmanager
def _naming_damage(field: StoredField) -> Iterator[None]:
    try:
        yield
    except BadZipFile as error:
        raise InputError(f"{field.name} in the store is damaged ({error}); delete it and run again") from error


def _member(part: str, row: int, column: int) -> str:
    return f"{part}/{row}_{column}"
