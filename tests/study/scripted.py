"""Scripted observers. They are as blind as people: they know a stimulus only by its pixels."""

import csv
import io
from urllib.request import urlopen

import httpx
import numpy as np
from PIL import Image
from playwright.sync_api import expect

from lfbench.api.observing import GAP, Viewing
from lfbench.api.studies import LinksRequest, RunStudyRequest
from lfbench.jobs.store import FolderStore
from lfbench.report.results import Results
from lfbench_gateway.studies.fields import open_digest

MARKUP = "=1+1 <img src=x onerror=alert(1)>"
QPS = [12, 18, 24, 30]
ORDER = ["reference", "x-qp18", "x-qp12", "x-qp30", "x-qp24"]
"""The observers' taste. No metric shares it, and ratings alone cannot show it."""
CATEGORY = dict(zip(ORDER, [0, 1, 1, 2, 2], strict=True))
VIEWING = dict.fromkeys(Viewing.model_fields, 1) | {"gamut": "srgb"}

expect.set_options(timeout=30_000)


class Run:
    def __init__(self, folder):
        self.folder = folder
        self.results = Results.model_validate_json((folder / "results.json").read_bytes())
        digests = {(scene.name, "reference"): scene.digest for scene in self.results.scenes}
        digests |= {(row.scene, row.stimulus): row.digest for row in self.results.stimuli}
        self.views = {}
        """At 8 bits, by (scene, stimulus, row, column)."""
        for names, digest in digests.items():
            with open_digest(FolderStore(folder / "store"), digest) as field:
                for index in field.geometry.indices():
                    scaled = field.view(*index).astype(float) * 255 / field.geometry.peak
                    self.views[*names, *index] = np.floor(scaled + 0.5).astype(np.uint8)

    def identify(self, pixels):
        [found] = [names for names, view in self.views.items() if np.array_equal(view, pixels)]
        return found

    def study(self, client, **design):
        study = client.create_study(RunStudyRequest(results=self.results, design={"fps": 30, **design}))
        for digest in study.missing:
            study = client.upload_field(study.id, digest, self.folder / "store/fields" / digest)
        return study.id


def links(client, study, count=1, lab="here"):
    return [client.address(link) for link in client.issue_links(study, LinksRequest(lab=lab, count=count))]


def exported(lab, study):
    return list(csv.DictReader(io.StringIO(lab.http().get(f"/v1/studies/{study}/votes.csv").text)))


def taste(task, left, right):
    return CATEGORY[right] if task == "rating" else int(ORDER.index(right) < ORDER.index(left))


class HttpObserver:
    """Does what the page does, without a browser."""

    def __init__(self, link):
        url, secret = link.split("observe#")
        self.http = httpx.Client(base_url=f"{url}v1", headers={"Authorization": f"Bearer {secret}"}, timeout=60)

    def sitting(self):
        return self.http.post("sitting").raise_for_status().json()

    def frames(self, trial):
        content = self.http.get(f"sitting/trials/{trial['number']}/frames").raise_for_status().content
        return np.frombuffer(content, np.uint8).reshape(trial["frames"], 2, trial["height"], trial["width"], 3)

    def vote(self, number, choice):
        return self.http.put(f"sitting/trials/{number}/vote", json={"choice": choice, "viewing": VIEWING})

    def finish(self, run, judge=taste):
        sitting = self.sitting()
        while sitting["state"] == "open":
            trial = sitting["trials"][0]
            left, right = (run.identify(side)[1] for side in self.frames(trial)[0])
            sitting = self.vote(trial["number"], judge(trial["task"], left, right)).raise_for_status().json()


def screenshot(page, **options):
    return np.asarray(Image.open(io.BytesIO(page.screenshot(**options))).convert("RGB"))


def reach_vote(page):
    """Click through whatever there is to read. Returns False at the end of the test."""
    while True:
        reached = page.locator("#go:visible, #choices button:enabled:visible, h1:text-is('Thank you')").first
        found = reached.element_handle()
        if found.get_attribute("id") != "go":
            return found.inner_text() != "Thank you"
        found.click()


def sides_of(picture, width, height):
    return picture[:height, :width], picture[:height, width + GAP : 2 * width + GAP]


def on_canvas(page, run):
    """The (scene, stimulus, row, column) of the two pictures that the canvas holds."""
    url = page.evaluate("document.querySelector('#pictures').toDataURL()")
    rgba = np.asarray(Image.open(urlopen(url)))
    opaque = rgba[..., 3] == 255
    return [run.identify(side) for side in sides_of(rgba[..., :3], opaque[0].sum() // 2, opaque[:, 0].sum())]


def answer(page, run, *, by_keyboard=False, press="click"):
    left, right = on_canvas(page, run)
    assert (left[0], *left[2:]) == (right[0], *right[2:]), "the two sides are out of step"
    task = "pair" if page.locator("#choices button").count() == 2 else "rating"
    choice = taste(task, left[1], right[1])
    if by_keyboard:
        page.keyboard.press(["ArrowLeft", "ArrowRight"][choice] if task == "pair" else str(choice + 1))
    else:
        getattr(page.locator("#choices button").nth(choice), press)()
