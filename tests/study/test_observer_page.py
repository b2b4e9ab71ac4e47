import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from command import csv_rows
from deployment import kill_with_children
from lfbench.api.analyses import AnalysisOptions
from servers import wait_until
from study.scripted import (
    MARKUP,
    ORDER,
    HttpObserver,
    answer,
    exported,
    links,
    on_canvas,
    reach_vote,
    screenshot,
    sides_of,
)

pytestmark = pytest.mark.browser
PLAIN = {"training": 0, "repeats": 0}


def opened(page, lab, study):
    page.goto(links(lab.lab, study)[0])
    reach_vote(page)
    return page


def test_observers_complete_both_stages_and_the_scale_has_their_order(new_page, lab, run, tmp_path):
    study = run.study(lab.lab, training=1, repeats=1)
    pages, told = [new_page() for _ in range(2)], []
    for page, link in zip(pages, links(lab.lab, study, 2), strict=True):
        page.on("response", lambda response: "/v1/" in response.url and told.append(response))
        page.goto(link)
    while pages := [page for page in pages if reach_vote(page)]:
        for place, page in enumerate(pages):
            answer(page, run, by_keyboard=place == 0)
            assert not re.search("qp|hills|img src", page.content())

    said = [f"{r.url} {r.all_headers()} {'' if r.url.endswith('frames') else r.text()}" for r in told]
    assert not re.search("qp|hills|reference|repeat|[0-9a-f]{64}", " ".join(said))
    votes = exported(lab, study)
    assert len(votes) == 2 * (1 + 10 + 1 + 1 + 4)
    assert all(int(vote["frames_shown"]) > 0 and int(vote["response_ms"]) >= 500 for vote in votes)
    assert {(vote["window_width"], vote["pixel_ratio"]) for vote in votes} == {("800", "1.0")}
    *_, analysis = lab.lab.watch_analysis(lab.lab.close_study(study, AnalysisOptions()).analysis)
    lab.lab.download_analysis(analysis, tmp_path)
    scores = sorted(csv_rows(tmp_path / "scale/scores.csv"), key=lambda row: -float(row["score"]))
    for scene in ("hills", f"'{MARKUP}"):
        assert [row["stimulus"] for row in scores if row["scene"] == scene] == ORDER


def assert_screen_is_exact(page, run, width, height):
    picture = screenshot(page)
    box = page.locator("#pictures").bounding_box()
    top, left = (round(box[axis] * page.evaluate("devicePixelRatio")) for axis in "yx")
    sides = sides_of(picture[top:, left:], width, height)
    assert [run.identify(side)[:2] for side in sides] == [names[:2] for names in on_canvas(page, run)]
    assert (picture[top : top + height, :left] == 128).all()
    assert (picture[top + height, left:] == 128).all()


@pytest.mark.parametrize("ratio", [1, 2, 1.25, 1.5])
def test_the_screen_has_the_very_pixels_of_the_stimulus(new_page, lab, run, ratio):
    page = new_page(device_scale_factor=ratio, viewport={"width": 803, "height": 501})
    opened(page, lab, run.study(lab.lab, scenes=["hills"], hidden_references=False, **PLAIN))
    assert_screen_is_exact(page, run, 67, 45)


def test_pixels_are_exact_where_the_system_scales_the_browser(browser, lab, run):
    """That is another path through Chromium than an emulated ratio."""
    arguments = ["--force-device-scale-factor=1.1", "--window-size=801,603"]
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), args=arguments) as scaled:
        page = opened(scaled.new_page(no_viewport=True), lab, run.study(lab.lab, scenes=[MARKUP], **PLAIN))
        assert page.evaluate("devicePixelRatio") == pytest.approx(1.1)
        assert_screen_is_exact(page, run, 50, 40)


def test_pictures_that_do_not_fit_are_not_shown_and_take_no_vote(new_page, lab, run):
    page = opened(new_page(), lab, study := run.study(lab.lab, **PLAIN))
    page.set_viewport_size({"width": 140, "height": 500})
    expect(page.locator("#misfit")).to_contain_text("needs 150 \N{MULTIPLICATION SIGN} 167 screen pixels")
    expect(page.locator("#pictures")).to_be_hidden()
    page.keyboard.press("1")
    page.set_viewport_size({"width": 800, "height": 500})
    reach_vote(page)
    assert exported(lab, study) == []


def test_voting_opens_after_one_sweep_while_the_next_trial_loads(new_page, lab, run):
    study, page = run.study(lab.lab, scenes=["hills"], fps=4, **PLAIN), new_page()
    page.add_init_script("""
        window.drawn = [];
        const put = CanvasRenderingContext2D.prototype.putImageData;
        CanvasRenderingContext2D.prototype.putImageData = function (image, x, y) {
            if (x > 0) drawn.push([document.querySelector("#choices button").disabled, [...image.data]]);
            put.call(this, image, x, y);
            // An impatient observer.
            if (drawn.length < 3) document.dispatchEvent(new KeyboardEvent("keydown", {code: "Digit1"}));
        };""")
    with page.expect_response("**/trials/2/frames"):
        opened(page, lab, study)
    drawn = [rgba for is_closed, rgba in page.evaluate("drawn") if is_closed]
    seen = [run.identify(np.reshape(rgba, (45, 67, 4))[..., :3])[2:] for rgba in drawn]
    assert seen[:6] == [(0, 0), (0, 1), (0, 2), (1, 2), (1, 1), (1, 0)]
    assert exported(lab, study) == []


def test_frames_that_miss_their_time_are_counted(new_page, lab, run):
    page = opened(new_page(), lab, study := run.study(lab.lab, **PLAIN))
    page.evaluate("""async () => {
        for (const milliseconds of [110, 110, 110, 400, 0]) {
            await new Promise(requestAnimationFrame);
            await new Promise(requestAnimationFrame);
            for (const start = performance.now(); performance.now() - start < milliseconds;);
        }
    }""")
    answer(page, run)
    [vote] = wait_until(lambda: exported(lab, study))
    assert int(vote["frames_dropped"]) > 0
    assert int(vote["frames_late"]) > 0


def test_no_fault_loses_or_doubles_a_vote(new_page, lab, run):
    design = {"scenes": ["hills"], "seed": 5, **PLAIN}
    study, undisturbed = run.study(lab.lab, **design), run.study(lab.lab, **design)
    HttpObserver(links(lab.lab, undisturbed)[0]).finish(run)
    page = opened(new_page(), lab, study)

    def goes_on_after(votes):
        reach_vote(page)
        assert len(exported(lab, study)) == votes
        expect(page.locator("#connection")).to_be_hidden()

    answer(page, run, press="dblclick")
    goes_on_after(1)
    page.reload()
    expect(page.locator("#card")).to_contain_text("Welcome back")
    goes_on_after(1)

    page.context.set_offline(True)
    answer(page, run)
    expect(page.locator("#connection")).to_be_visible()
    expect(page.locator("#progress")).to_have_text("2 of 5")
    page.context.set_offline(False)
    goes_on_after(2)

    # The vote arrives and its answer is lost; then the frames of a later trial break off.
    page.route("**/vote", lambda route: (route.fetch(), route.abort()), times=1)
    page.route("**/trials/5/frames", lambda route: route.fulfill(body=b"short"), times=1)
    answer(page, run)
    goes_on_after(3)
    answer(page, run)
    goes_on_after(4)

    kill_with_children(lab.gateway)
    answer(page, run)
    expect(page.locator("#connection")).to_be_visible()
    lab.gateway.start().ready()
    goes_on_after(5)
    page.reload()
    while reach_vote(page):
        answer(page, run)

    columns = ("trial", "stimulus", "rating", "a", "b", "winner")
    ours, expected = ([[vote[name] for name in columns] for vote in exported(lab, s)] for s in (study, undisturbed))
    assert ours == expected


def test_dsis_in_turn_with_a_break_and_a_link_that_is_replaced(new_page, lab, run):
    study = run.study(lab.lab, method="dsis", sequential=True, break_minutes=0.01, **PLAIN)
    page = opened(new_page(), lab, study)
    page.keyboard.press("2")
    expect(page.locator("#card")).to_contain_text("Time for a break")
    [vote] = exported(lab, study)
    assert vote["rating"] == "Annoying"
    lab.lab.reissue_link(study, vote["observer"])
    page.reload()
    expect(page.locator("#card")).to_contain_text("ask the lab for another")
