import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfbench import InputError, LightField
from lfbench.jobs.store import FolderStore
from lfbench.jobs.stored_fields import opened, put_field
from lfbench.lightfield.views import each_view
from patterns import stamped


@given(
    depth=st.integers(8, 16),
    shape=st.tuples(*[st.integers(1, 3)] * 2, *[st.integers(1, 40)] * 2),
    seed=st.integers(0, 99),
)
def test_a_field_comes_back_whole_under_a_name_that_no_order_changes(tmp_path_factory, depth, shape, seed):
    store, random = FolderStore(tmp_path_factory.mktemp("store")), np.random.default_rng(seed)
    field = LightField(random.integers(0, 2**depth, (*shape, 3)), depth, random.random(shape), camera={"a": {"b": "c"}})
    views = list(each_view(field))
    stored, backwards = (
        put_field(store, field.geometry, order, field.camera, field.view_confidence) for order in (views, views[::-1])
    )
    with opened(store, stored) as source:
        back = LightField.load(source)
    assert stored == backwards
    assert np.array_equal(back.views, field.views)
    assert np.array_equal(back.confidence, field.confidence)
    assert (back.geometry, back.camera) == (field.geometry, field.camera)


def test_one_changed_sample_changes_the_name(tmp_path):
    field = stamped()
    before = put_field(FolderStore(tmp_path), field.geometry, each_view(field))
    field.views[2, 4, -1, -1, 2] += 1
    assert put_field(FolderStore(tmp_path), field.geometry, each_view(field)).digest != before.digest


def test_a_field_that_lacks_a_view_is_not_stored(tmp_path):
    field = stamped()
    with pytest.raises(ValueError, match="14 views"):
        put_field(FolderStore(tmp_path), field.geometry, list(each_view(field))[1:])
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_damaged_field_is_named(tmp_path):
    store, field = FolderStore(tmp_path), stamped()
    stored = put_field(store, field.geometry, each_view(field))
    store.file(stored.name).write_bytes(store.read(stored.name)[:-100])
    with pytest.raises(InputError, match=f"{stored.digest} in the store is damaged"), opened(store, stored):
        pass


def test_a_store_has_one_holder(tmp_path):
    with FolderStore(tmp_path).held(), pytest.raises(InputError, match="another lfbench"), FolderStore(tmp_path).held():
        pass


def test_a_folder_of_other_things_is_not_taken_for_a_store(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "scratch" / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match="not a store"), FolderStore(tmp_path).held():
        pass
    assert (tmp_path / "scratch" / "thesis.tex").read_text() == "mine"
