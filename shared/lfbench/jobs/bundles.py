"""Sets of a package's files in the store, each a zip named by the names and contents of its files."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lfbench.codecs.encoding import file_sha256
from lfbench.jobs.archives import Files
from lfbench.jobs.keys import content_key
from lfbench.jobs.records import bundle_name
from lfbench.jobs.store import Store


def put_bundle(store: Store, files: Files) -> str:
    digest = content_key([(name, file_sha256(files[name])) for name in sorted(files)])
    if not store.exists(bundle_name(digest)):
        with store.scratch() as folder:
            with ZipFile(folder / "bundle", "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                for name in sorted(files):
                    archive.write(files[name], name)
            store.put_file(bundle_name(digest), folder / "bundle")
    return digest


def unpack_bundle(store: Store, digest: str, folder: Path) -> None:
    """Every file is made executable, since many zips lose the mark."""
    folder.mkdir()
    with ZipFile(store.file(bundle_name(digest))) as archive:
        for name in archive.namelist():
            Path(archive.extract(name, folder)).chmod(0o755)
