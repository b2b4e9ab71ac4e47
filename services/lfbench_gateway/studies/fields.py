"""Stored fields as browsers get them, and as a local run sends them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lfbench.api.studies import StudyDesign
from lfbench.errors import InputError
from lfbench.jobs.records import StoredField
from lfbench.jobs.store import FolderStore, Store
from lfbench.jobs.stored_fields import _Header, opened, put_field
from lfbench.lightfield.colour import change_depth
from lfbench.lightfield.cropping import crop
from lfbench.lightfield.geometry import Geometry, Index
from lfbench.lightfield.scan import scan_order
from lfbench.lightfield.views import LazyViews, Views, each_view
from lfbench_gateway.studies.plan import ShownScene

# Proxies must not compress frames, whose size would then tell how much detail they have.
PRIVATE = {"Cache-Control": "no-store, no-transform"}


def field_name(digest: str) -> str:
    """The geometry has no part in it."""
    return StoredField(digest=digest, geometry=Geometry(1, 1, 1, 1, 8)).name


def open_digest(store: Store, digest: str) -> AbstractContextManager[Views]:
    """Results do not give a stimulus's bit depth, so its geometry is taken from its own header."""
    with ZipFile(store.file(field_name(digest))) as archive:
        header = _Header.model_validate_json(archive.read("header.json"))
    return opened(store, StoredField(digest=digest, geometry=header.geometry))


def frame(views: Views, index: Index) -> bytes:
    """Rows of 8-bit RGB, with no container for a browser to interpret."""
    return change_depth(views.view(*index), views.geometry.bit_depth, 8).tobytes()


def trial_frames(store: Store, design: StudyDesign, scene: ShownScene, left: str, right: str) -> Iterator[bytes]:
    """For each view of the sweep, the left picture and then the right. A hidden reference is decoded twice too."""
    with open_digest(store, scene.fields[left]) as first, open_digest(store, scene.fields[right]) as second:
        sides = [crop(LazyViews(side.geometry, side.view), design.views, scene.crop)[0] for side in (first, second)]
        for index in scan_order(design.scan, scene.geometry.rows, scene.geometry.columns):
            yield b"".join(frame(side, index) for side in sides)


def import_stored(store: Store, upload: Path, digest: str) -> None:
    """The samples are hashed again, since others who need that digest will trust whatever lies under it."""
    sent, checked = FolderStore(upload.parent / "sent"), FolderStore(upload.parent / "checked")
    sent.put_file(field_name(digest), upload)
    try:
        with open_digest(sent, digest) as views:
            confidence = views.view_confidence if views.has_confidence else None
            found = put_field(checked, views.geometry, each_view(views), views.camera, confidence)
    except (BadZipFile, KeyError, RuntimeError, ValueError) as error:
        raise InputError("this is not a whole field of a run's store; delete it there, and run again") from error
    if found.digest != digest:
        raise InputError("its samples are not those that the results name; delete it from the store, and run again")
    store.put_file(found.name, checked.file(found.name))
