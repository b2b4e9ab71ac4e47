import subprocess
import sys

import pytest

from lfbench.analysis.bd_table import BdRow, RatePoint, bd_averages, bd_rows


def points(scene, condition, scale=1.0):
    return [RatePoint(scene, condition, scale * 2**n, {"psnr": 30 + 5 * n, "error": 9 - n}) for n in range(4)]


def test_every_comparison_has_a_row_in_first_seen_order():
    table = points("z", "new", 0.9) + points("z", "old") + points("a", "old") + points("a", "big", 1.1)
    rows = bd_rows(table, "old", ["psnr", "error"])
    assert [(row.scene, row.condition, row.metric) for row in rows] == [
        (scene, condition, metric) for scene in "za" for condition in ("new", "big") for metric in ("psnr", "error")
    ]
    assert [row.bd_rate for row in rows] == pytest.approx([-10, -10, None, None, None, None, 10, 10])
    assert "test curve has 0" in rows[2].note


def test_an_absent_anchor_or_metric_is_a_reason():
    assert "anchor curve has 0" in bd_rows(points("a", "new"), "old", ["psnr"])[0].note
    assert "missing" in bd_rows(points("a", "new") + points("a", "old"), "old", ["ssim"])[0].note


def test_curves_against_a_known_direction_have_no_value():
    table = points("a", "old") + points("a", "new", 0.9)
    wrong, right = bd_rows(table, "old", ["psnr", "error"], {"psnr": False, "error": False})
    assert (wrong.bd_rate, right.bd_rate) == (None, pytest.approx(-10))
    assert "worse" in wrong.note


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([(-10, 1), (-20, 2), (0, 0)], (-10, 1, "")),
        ([(-10, 1), (None, None), (-20, 2)], (-15, 1.5, "omits b")),
        ([(-10, 1), (None, 3), (None, None)], (-10, 2, "BD-rate omits b, c; BD-quality omits c")),
        ([(None, None)] * 3, (None, None, "omits a, b, c")),
    ],
)
def test_averages_name_the_scenes_they_omit(values, expected):
    rows = [BdRow(scene, "new", "psnr", *pair, "") for scene, pair in zip("abc", values, strict=True)]
    assert bd_averages(rows) == [BdRow("average", "new", "psnr", *expected)]


@pytest.mark.parametrize("module", ["lfbench.analysis.bd_table", "lfbench_cli.bd"])
def test_importing_loads_no_numerical_library(module):
    check = f"import sys, {module}; assert not {{'numpy', 'scipy', 'pandas'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_metric_that_is_undefined_throughout_has_one_note_for_all_scenes():
    table = points("a", "old") + points("a", "new") + points("b", "old", 3) + points("b", "new")
    assert len({row.note for row in bd_rows(table, "old", ["ms-ssim"])}) == 1
