"""Running each method once on tiny scenes, since numba compiles a kernel only when it sees the arguments' types.

The scenes go through a store, so that the kernels get the same kinds of array as they do in jobs.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from lfbench.codecs.coding import decode, encode
from lfbench.codecs.recipe import Recipe
from lfbench.codecs.registry import CODECS
from lfbench.codecs.spec import CodecSpec
from lfbench.errors import unknown
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import opened, put_field
from lfbench.lightfield.generated import generate_scene
from lfbench.lightfield.views import Views, each_view, subsample
from lfbench.metrics.registry import METRICS
from lfbench.metrics.scoring import score
from lfbench.metrics.spec import MetricSpec
from lfbench.networks.weights import on_this_machine, weights_folder
from lfbench.registry import Spec
from lfbench.synthesis.dense import dense_geometry, dense_views
from lfbench.synthesis.registry import SYNTHESISERS

_SIDE = 64


def chosen(names: Sequence[str]) -> list[Spec]:
    """All, if there are no names."""
    specs: list[Spec] = [*CODECS.values(), *SYNTHESISERS.values(), *METRICS.values()]
    known = [spec.id for spec in specs]
    if strays := [name for name in names if name not in known]:
        raise unknown("codec, synthesis method or metric", strays[0], known)
    return [spec for spec in specs if not names or spec.id in names]


def lacks(spec: Spec) -> str | None:
    """What this machine would have to be given to run it."""
    if isinstance(spec, CodecSpec) and spec.external:
        return "programs of its own"
    if not spec.installed:
        return "the extra `learned`"
    absent = [one.id for one in spec.weights if not ((weights_folder() / one.file).is_file() or on_this_machine(one))]
    return f"the weights {', '.join(absent)}" if absent else None


def rehearse(specs: Sequence[Spec]) -> Iterator[Spec]:
    """Yield each just before it runs."""
    with TemporaryDirectory() as folder, ExitStack() as files:
        store = FolderStore(Path(folder))

        def scenes(grid: int, side: int) -> list[Views]:
            """One of 8 bits, and one of 10 that has confidence."""
            weights = np.ones((side, side), np.float32)
            fields = []
            for depth, confidence in ((8, None), (10, lambda *_: weights)):
                scene = generate_scene(depth, grid=(grid, grid), size=(side, side), bit_depth=depth)
                fields.append(put_field(store, scene.geometry, each_view(scene), confidence=confidence))
            return [files.enter_context(opened(store, field)) for field in fields]

        small = scenes(3, _SIDE)
        large = scenes(2, max(_SIDE, *(metric.min_side for metric in METRICS.values())))
        for spec in specs:
            yield spec
            if isinstance(spec, MetricSpec):
                _score(spec, large)
                continue
            for scene in small:
                (_code if isinstance(spec, CodecSpec) else _synthesise)(spec, scene, store)


def _code(spec: Spec, scene: Views, store: FolderStore) -> None:
    bitstream = store.root / "bitstream"
    recipe = Recipe.checked(spec.id, {}, "bpp", 1.0, tolerance=0.5)
    encoding = encode(scene, recipe, bitstream)
    put_field(store, *decode(bitstream, recipe, scene.geometry, encoding.sha256))


def _synthesise(spec: Spec, scene: Views, store: FolderStore) -> None:
    sparse = subsample(scene, 2)
    put_field(store, dense_geometry(sparse.geometry), dense_views(sparse, spec.id))


def _score(spec: Spec, scenes: Sequence[Views]) -> None:
    for reference in scenes:
        for distorted in scenes:
            score(reference, distorted, [spec.id])
