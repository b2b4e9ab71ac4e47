"""Bringing a publisher's files into the store, once for as long as they stay unchanged."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lfbench import __version__
from lfbench.jobs.keys import content_key
from lfbench.jobs.records import Frozen, StoredField
from lfbench.jobs.store import Store, load, save
from lfbench.lightfield.geometry import Geometry
from lfbench.lightfield.layouts.files import enclosing_archive

if TYPE_CHECKING:
    from lfbench.lightfield.reading import OpenedField
    from lfbench.lightfield.views import PlacedView

_MAX_DEPTH = 6

Watch = Callable[[Iterator["PlacedView"]], Iterator["PlacedView"]]
"""What the views pass through on their way in, to show progress."""


class ImportedScene(Frozen):
    field: StoredField
    findings: tuple[str, ...]


class SceneImport:
    """Making one checks the scene's headers; `run` reads every view.

    A scene that is already in the store does neither, nor loads the readers: that keeps a rerun quick.
    """

    def __init__(self, path: Path, options: Mapping[str, Any], store: Store) -> None:
        self._store = store
        confidence = options.get("confidence", "none")
        paths = [path] if confidence in ("none", "alpha") else [path, Path(confidence)]
        self._name = f"imports/{content_key(__version__, options, [_signature(path) for path in paths])}"
        known = load(store, self._name, ImportedScene)
        self._scene = known if known and store.exists(known.field.name) else _open(path, options)

    @property
    def geometry(self) -> Geometry:
        scene = self._scene.field if isinstance(self._scene, ImportedScene) else self._scene
        return scene.geometry

    def run(self, watch: Watch = iter) -> ImportedScene:
        source = self._scene
        if isinstance(source, ImportedScene):
            return source
        self._scene = import_field(source, self._store, watch)
        save(self._store, self._name, self._scene)
        return self._scene


def import_field(source: "OpenedField", store: Store, watch: Watch = iter) -> ImportedScene:
    """A scene's own grid is the full grid, whatever its files were numbered."""
    from lfbench.jobs.stored_fields import put_field
    from lfbench.lightfield.views import each_view

    confidence = source.view_confidence if source.has_confidence else None
    field = put_field(store, source.geometry.as_dense(), watch(each_view(source)), source.camera, confidence)
    return ImportedScene(field=field, findings=source.findings)


def _open(path: Path, options: Mapping[str, Any]) -> "OpenedField":
    from lfbench.lightfield.reading import open_field

    source = open_field(path, **options)
    source.require_known_depth()
    return source


def _signature(path: Path) -> object:
    """What changes when the scene's files do. The change time cannot be set back, as the modification time can."""
    files: Iterable[Path]
    if archive := enclosing_archive(path):
        files = [archive]
    elif path.is_dir():
        files = _files_below(path, _MAX_DEPTH)
    else:
        files = (beside for beside in _files_below(path.parent, 1) if beside.name.startswith(path.stem))
    stats = ((ascii(file.absolute()), file.stat()) for file in files)
    return ascii(path.absolute()), sorted(
        (name, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for name, s in stats
    )


def _files_below(folder: Path, depth: int) -> Iterator[Path]:
    for entry in folder.iterdir() if depth and folder.is_dir() else ():
        if entry.is_file():
            yield entry
        else:
            yield from _files_below(entry, depth - 1)
