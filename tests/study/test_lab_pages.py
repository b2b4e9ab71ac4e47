import numpy as np
import pytest
from playwright.sync_api import expect

from command import csv_rows
from deployment import ended
from lfbench.api.submissions import SubmissionRequest
from servers import wait_until
from study.scripted import MARKUP, HttpObserver, links, screenshot

pytestmark = pytest.mark.browser


@pytest.fixture
def page(new_page, lab):
    page = new_page(viewport={"width": 1100, "height": 700})
    page.on("request", lambda request: lab.key in request.url and pytest.fail("the key is in an address"))
    page.goto(lab.url)
    sign_in(page, lab.key)
    expect(page.locator("h1")).to_have_text("Submissions")
    yield page
    assert page.locator("img").count() == 0


def sign_in(page, key):
    page.get_by_label("Lab key").fill(key)
    page.keyboard.press("Enter")


def test_only_a_lab_key_opens_the_pages(new_page, lab):
    page = new_page()
    page.goto(f"{lab.url}/#studies")
    for key, refusal in (("lfb_wrong", "unknown or revoked"), (lab.new_key(), "role lab")):
        sign_in(page, key)
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    sign_in(page, lab.key)
    expect(page.locator("h1")).to_have_text("Studies")
    page.get_by_text("Sign out").click()
    page.reload()
    expect(page.locator("h1")).to_have_text("Sign in")


def test_from_a_submission_to_a_study_that_outlives_it(page, lab, run):
    lab.lab.upload_scene("secret", run.folder / "hills.npy", hidden=True, window="48x32")
    lab.define(name="call", scenes=["secret"], bpp=[2, 4], tolerance=0.5, anchors={"x": {"codec": "x265"}})
    request = SubmissionRequest(protocol="call", name=MARKUP, conditions={MARKUP: {"codec": "x265", "scan": "raster"}})
    submission = lab.proponent(MARKUP).submit(request).id
    expect(page.get_by_role("row").last).to_contain_text(f"{MARKUP}{MARKUP}call")
    assert ended(lab.lab, submission).state == "finished"
    expect(page.get_by_role("row").last).to_contain_text("finished4 of 4")

    page.get_by_role("link", name="Leaderboard").click()
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_role("button", name="Show the log").first.click()
    expect(page.locator("pre")).to_contain_text("started on local")

    page.get_by_role("link", name="Make a study").click()
    expect(page.locator("#outline")).to_contain_text("4 stimuli of 1 scene")
    page.get_by_label("Crop").fill("900x20")
    page.keyboard.press("Tab")
    expect(page.locator("#outline")).to_contain_text("reaches outside")
    page.get_by_label("Crop").fill("30x20")
    page.get_by_role("checkbox").first.uncheck()
    expect(page.locator("#outline")).to_contain_text("3 stimuli of 1 scene")
    page.get_by_role("button", name="Create the study").click()
    page.get_by_label("Lab or cohort").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.get_by_role("row").last).to_contain_text(f"{MARKUP}not started")
    observer = HttpObserver(page.locator("#links").input_value().split()[1])

    lab.lab.delete(submission)
    lab.lab.delete_protocol("call")
    lab.lab.delete_scene("secret")
    wait_until(lambda: not any(name.startswith("bitstreams/") for name in lab.stored()))
    while trials := observer.sitting()["trials"]:
        assert observer.frames(trials[0]).shape == (6, 2, 20, 30, 3)
        observer.vote(trials[0]["number"], 0)
    expect(page.get_by_role("row").last).to_contain_text("finished")


def test_the_viewer_follows_the_mouse_and_the_keys_and_flips(page, lab, run):
    page.goto(f"{lab.url}/#studies/{run.study(lab.lab)}/viewer")
    page.get_by_label("Scene").select_option(label=MARKUP)
    page.get_by_label("Stimulus").select_option(label="x-qp30")

    def assert_shows(name, row, column):
        expect(page.locator("#caption")).to_have_text(f"{name} · row {row}, column {column}")
        box = page.locator("canvas").bounding_box()
        top, left = (int(box[axis] + 0.5) for axis in "yx")
        shown = screenshot(page)[top : top + 40, left : left + 50]
        np.testing.assert_array_equal(shown, run.views[MARKUP, name.lower(), row, column])

    page.locator("canvas").hover(position={"x": 48, "y": 2})
    assert_shows("x-qp30", 0, 2)
    page.mouse.down()
    page.mouse.up()
    assert_shows("Reference", 0, 2)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    assert_shows("x-qp30", 1, 2)


def test_one_action_closes_a_study_and_gives_its_scale_and_the_evaluation(page, lab, run):
    study = run.study(lab.lab, name=MARKUP)
    for link in links(lab.lab, study, 3):
        HttpObserver(link).finish(run)
    page.goto(f"{lab.url}/#studies/{study}")
    expect(page.locator("h1")).to_have_text(MARKUP)
    page.get_by_role("button", name="Close and analyse").press("Enter")
    expect(page.get_by_role("cell", name="psnr-y")).to_be_visible(timeout=90_000)
    expect(page.get_by_role("cell", name=MARKUP)).to_have_count(5)
    for label, rows in (("Export the votes", 3 * 21), ("Download the scores", 10)):
        with page.expect_download() as download:
            page.get_by_role("button", name=label).click()
        assert len(csv_rows(download.value.path())) == rows
