"""Bringing a proponent's package into the store. Nothing in it is run.

It is stored in parts, so that a decoder never sees the package's other bitstreams.
"""

import shutil
from pathlib import Path

from lfbench.codecs.encoding import file_sha256
from lfbench.codecs.external.manifest import MANIFEST, Entry, Form, Manifest, Program, RatePoint
from lfbench.codecs.external.packaged import Packaged, Promise
from lfbench.errors import InputError, about
from lfbench.jobs.archives import ArchiveLimits, Files, plain_files
from lfbench.jobs.bundles import put_bundle
from lfbench.jobs.keys import content_key
from lfbench.jobs.records import Frozen, bitstream_name, packaged_names
from lfbench.jobs.store import Store
from lfbench.jobs.yaml_file import read_yaml

SUPPLIED_VIEWS = "views"
"""What the folder or the file of decoded views is called in its bundle."""

_DEFAULT_LIMITS = ArchiveLimits()


class PackageInfo(Frozen):
    """What results say of a package."""

    digest: str
    """Of the content, however it was packed."""
    bytes: int
    """Of all its files, unpacked."""
    code_bytes: int
    """Of the files that its programs see: all but the manifest, the bitstreams and the decoded views."""
    form: Form


class Supplied(RatePoint):
    """A bitstream that came ready, with its files named by hash."""

    bitstream: str
    views: str | None
    checksum: str | None


class Package(PackageInfo):
    program: Program
    code: str | None
    supplied: tuple[Supplied, ...]

    @property
    def info(self) -> PackageInfo:
        return PackageInfo.model_validate(self.model_dump(include=set(PackageInfo.model_fields)))

    @property
    def names(self) -> list[str]:
        """Its objects in the store."""
        return sorted({name for entry in (None, *self.supplied) for name in packaged_names(self._part(entry))})

    def part_for(self, scene: str, bpp: float, step: int) -> Packaged:
        """What it takes to make one stimulus."""
        if self.form == Form.ENCODER_AND_DECODER:
            return self._part(None)
        wanted = str(RatePoint(scene=scene, bpp=bpp, step=step))
        if entry := next((entry for entry in self.supplied if str(entry) == wanted), None):
            return self._part(entry)
        raise InputError(f"the package has no bitstream for {wanted}; add it to bitstreams in {MANIFEST}")

    def _part(self, entry: Supplied | None) -> Packaged:
        if entry is None:
            return Packaged(program=self.program, code=self.code)
        promise = Promise(checksum=entry.checksum)
        return Packaged(
            program=self.program, code=self.code, bitstream=entry.bitstream, views=entry.views, promise=promise
        )


def put_package(store: Store, path: Path, limits: ArchiveLimits = _DEFAULT_LIMITS) -> Package:
    """Check a folder, zip, tar or tar.gz, and store it. Messages name files as the package does, never `path`."""
    with store.scratch() as scratch:
        files = _from_manifest_down(plain_files(path, scratch, limits))
        manifest = _read_manifest(files[MANIFEST])
        with about(MANIFEST):
            data = _data_files(manifest, files)
            code = {name: files[name] for name in files.keys() - data - {MANIFEST}} if manifest.decode else {}
            _check_paths(manifest, code)
        supplied = tuple(_put_entry(store, entry, files) for entry in manifest.bitstreams)
        code_digest = put_bundle(store, code) if manifest.decode else None
        return Package(
            digest=content_key(manifest.program, code_digest, supplied),
            bytes=_size(files),
            code_bytes=_size(code),
            form=manifest.form,
            program=manifest.program,
            code=code_digest,
            supplied=supplied,
        )


def _from_manifest_down(files: Files) -> Files:
    """An archive may hold the package itself, or the one folder that does."""
    tops = {name.partition("/")[0] for name in files}
    if MANIFEST not in files and len(tops) == 1:
        files = {name.partition("/")[2]: path for name, path in files.items()}
    if MANIFEST not in files:
        raise InputError(f"there is no {MANIFEST} at the top of the package; examples/codec has one to start from")
    return files


def _read_manifest(path: Path) -> Manifest:
    try:
        return read_yaml(path, Manifest)
    except InputError as error:
        raise InputError(MANIFEST + str(error).removeprefix(str(path))) from error


def _data_files(manifest: Manifest, files: Files) -> set[str]:
    """The bitstreams and the decoded views."""
    names: set[str] = set()
    for entry in manifest.bitstreams:
        with about(f"bitstreams: {entry}"):
            own = _files_of(entry, files)
            if shared := names.intersection(own):
                raise InputError(f"{min(shared)} belongs to another entry; give each its own files")
        names.update(own)
    return names


def _files_of(entry: Entry, files: Files) -> list[str]:
    if entry.file not in files or not files[entry.file].stat().st_size:
        raise InputError(f"the file {entry.file} is empty or not in the package")
    views = _below(entry.views, files) if entry.views else []
    if entry.views and not views:
        raise InputError(f"the views {entry.views} are not in the package")
    return [entry.file, *views]


def _below(top: str, files: Files) -> list[str]:
    folder = top + "/"
    return [top] if top in files else [name for name in files if name.startswith(folder)]


def _check_paths(program: Program, code: Files) -> None:
    """Catch the commands that would not find their own files."""
    for key, command in (("encode", program.encode), ("decode", program.decode)):
        for word in command or ():
            if (name := word.removeprefix("./")) in code and "." in word:
                raise InputError(f"{key}: commands start in an empty folder; write {word} as {{package}}/{name}")
            name = word.removeprefix("{package}/").rstrip("/")
            if word.startswith("{package}/") and name and "{" not in name and not _below(name, code):
                raise InputError(f"{key}: {name} is not among the package's files")


def _put_entry(store: Store, entry: Entry, files: Files) -> Supplied:
    sha256, views = file_sha256(files[entry.file]), None
    with store.scratch() as folder:
        store.put_file(bitstream_name(sha256), shutil.copyfile(files[entry.file], folder / "bitstream"))
    if top := entry.views:
        views = put_bundle(store, {SUPPLIED_VIEWS + name.removeprefix(top): files[name] for name in _below(top, files)})
    return Supplied(**entry.model_dump(exclude={"file", "views"}), bitstream=sha256, views=views)


def _size(files: Files) -> int:
    return sum(path.stat().st_size for path in files.values())
