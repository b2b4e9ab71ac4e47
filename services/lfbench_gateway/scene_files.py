"""A scene's way from an uploaded file into the store, and out again as a zip."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lfbench.errors import InputError, about
from lfbench.jobs.records import StoredField
from lfbench.jobs.scene_import import ImportedScene, import_field
from lfbench.jobs.store import Store
from lfbench.jobs.stored_fields import opened
from lfbench.lightfield.layouts.files import open_archive
from lfbench.lightfield.reading import open_field
from lfbench.lightfield.writing import write
from lfbench_gateway.settings import GatewaySettings


def import_upload(path: Path, options: Mapping[str, Any], store: Store, settings: GatewaySettings) -> ImportedScene:
    """The limits are checked on headers, before anything is unpacked."""
    if path.suffix == ".zip":
        with about(path):
            members = open_archive(path).root.infolist()
        _check(len(members), settings.max_upload_files, "files")
        _check(sum(member.file_size for member in members), settings.max_unpacked_bytes, "bytes unpacked")
    source = open_field(path, **options)
    geometry = source.geometry
    _check(3 * geometry.pixels * (1 if geometry.bit_depth == 8 else 2), settings.max_unpacked_bytes, "bytes of samples")
    source.require_known_depth()
    return import_field(source, store)


def zipped_views(store: Store, field: StoredField) -> Iterator[bytes]:
    """A zip of JPEG Pleno PPM files. It is made before this returns, so a fault is an error and not a short file."""
    with store.scratch() as folder:
        with opened(store, field) as views:
            write(views, folder / "views")
        with ZipFile(folder / "views.zip", "w") as archive:
            for file in sorted((folder / "views").iterdir()):
                archive.write(file, file.name)
                file.unlink()
        # The open file outlives its folder, and goes when the response ends or is dropped.
        content = (folder / "views.zip").open("rb")

    def chunks() -> Iterator[bytes]:
        with content:
            yield from iter(lambda: content.read(2**20), b"")

    return chunks()


def _check(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(f"it holds {amount:,} {unit}, past this lab's limit of {limit:,}")
