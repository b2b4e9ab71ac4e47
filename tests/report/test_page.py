import json

import pytest

import lfbench
from command import csv_rows, lfbench_command
from lfbench.lightfield.generated import generate_scene

pytestmark = pytest.mark.browser

SCENE = "=1+1 </script><b>bold</b> & co"
CONDITION = '<a href="x">link</a>'


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    lfbench.write(generate_scene(1, grid=(3, 5), size=(96, 150)), folder / "scene.npy")
    rates = {"codec": "x265", "qp": [22, 27, 32, 37]}
    benchmark = {
        "scenes": {SCENE: "scene.npy"},
        "conditions": {"x265": rates, CONDITION: {**rates, "step": 2}},
        "metrics": ["psnr-y", "plfe", "ssim", "ms-ssim"],
    }
    (folder / "bench.yaml").write_text(json.dumps(benchmark))
    lfbench_command("run", folder / "bench.yaml", "--out", folder)
    return folder


@pytest.fixture
def page(browser, out):
    page = browser.new_page(offline=True)
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    page.goto((out / "report.html").as_uri())
    page.wait_for_selector("body[data-drawn]")
    yield page
    page.close()
    assert faults == []


def test_curves_and_the_bd_table_show_the_results(page, out):
    rows = csv_rows(out / "results.csv")[3::-1]
    curves = page.locator("[data-curves] > div")
    anchor = curves.first.evaluate("chart => chart.data[0]")
    assert curves.count() == 3  # The views are too small for MS-SSIM.
    assert (anchor["x"], anchor["y"]) == tuple([float(row[name]) for row in rows] for name in ("bpp", "psnr-y"))
    assert f"{float(csv_rows(out / 'bd.csv')[0]['bd_rate']):+.2f} %" in page.inner_text("#bd")
    assert "161 pixels" in page.inner_text("aside")


def test_the_map_follows_the_chosen_metric_with_rows_down(page, out):
    page.select_option("#map-metric", "SSIM")
    grid = page.locator("[data-maps]").evaluate("chart => chart.data[3].z")
    views = [row for row in csv_rows(out / "per_view.csv") if row["stimulus"] == "x265-qp22"]
    assert len(views) == 15
    assert all(grid[int(view["row"])][int(view["column"])] == float(view["ssim"]) for view in views)


def test_each_stimulus_has_a_crop_and_an_error_map(page):
    sizes = page.locator("img.crop").evaluate_all("images => images.map(i => [i.naturalWidth, i.naturalHeight])")
    assert sizes == [[128, 96]] * (2 + 2 * 8)


def test_names_stay_text(page, out):
    assert page.locator("#curves h3").inner_text() == SCENE
    assert page.locator(".gtitle").first.text_content() == SCENE
    assert page.locator(".legendtext").nth(1).text_content() == CONDITION
    assert page.locator("section a").filter(has_text="link").count() == 0
    assert csv_rows(out / "results.csv")[0]["scene"] == "'" + SCENE


@pytest.mark.parametrize(("kind", "start"), [("SVG", b"<svg"), ("PNG", b"\x89PNG")])
def test_a_chart_can_be_saved(page, kind, start):
    with page.expect_download() as saving:
        page.locator(f'[data-title="Save as {kind}"]').first.click(force=True)
    assert saving.value.path().read_bytes().startswith(start)


def test_a_long_legend_lies_under_the_curves_and_within_the_chart(page):
    chart = page.locator("[data-curves] > div").first
    whole, title, legend = (part.bounding_box() for part in (chart, chart.locator(".xtitle"), chart.locator(".legend")))
    assert chart.locator(".ytitle").bounding_box()["x"] < whole["x"] + 70
    assert legend["y"] >= title["y"] + title["height"]
    assert whole["x"] <= legend["x"] <= whole["x"] + whole["width"] - legend["width"]
    assert legend["y"] + legend["height"] <= whole["y"] + whole["height"] + 1
