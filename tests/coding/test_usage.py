import time

import numpy as np
import pytest

import lfbench
from lfbench.codecs.coding import encode
from lfbench.codecs.jpl4d import codec
from lfbench.codecs.jpl4d.decoder import decode_planes
from lfbench.codecs.recipe import Recipe
from lfbench.codecs.usage import measured
from lfbench.jobs.messages import DecodeJob
from lfbench.jobs.records import bitstream_name
from lfbench.jobs.store import FolderStore
from lfbench_encoder.handlers import handle_decode


def test_peak_memory_is_that_of_the_work_whatever_the_process_holds_or_has_freed():
    def pieces(count):
        return [np.ones(50_000, np.uint8) for _ in range(count)]

    def work():
        own = pieces(2000)
        time.sleep(0.3)
        return len(own)

    held = pieces(6000)
    del held[:4000]
    assert measured(work)[1].peak_memory_bytes == pytest.approx(100e6, rel=0.2)


def test_a_decode_counts_the_work_before_its_first_view(tmp_path, monkeypatch):
    field, recipe = lfbench.LightField(np.zeros((1, 2, 8, 8, 3), np.uint8)), Recipe.checked("jpl4d", {}, "lambda", 1)
    store, sha256 = FolderStore(tmp_path / "store"), encode(field, recipe, tmp_path / "x.jpl").sha256
    store.put_file(bitstream_name(sha256), tmp_path / "x.jpl")
    job = DecodeJob(bitstream=sha256, geometry=field.geometry, recipe=recipe, variant=recipe.spec.variant)
    handle_decode(job, store)  # Compiles the kernels.
    monkeypatch.setattr(codec, "decode_planes", lambda file: time.sleep(0.5) or decode_planes(file))
    assert handle_decode(job, store).usage.seconds >= 0.5
