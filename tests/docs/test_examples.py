"""Each page's examples, run in order in a folder of stand-ins. A new one runs unless it is listed here."""

import os
import re
import shlex
import shutil
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

import lfbench
from lfbench.api.protocols import ProtocolRequest
from lfbench.api.studies import StudyDesign
from lfbench.codecs.external.manifest import Manifest
from lfbench.jobs.benchmark import Benchmark
from lfbench.jobs.yaml_file import parse_yaml, read_yaml
from manual import PAGES, blocks, statements
from study.scripted import HttpObserver
from terminal import enter, parse

BLOCKS_NOT_RUN = {
    "installs or builds": r"^(\w+=\S+ )*(make|pip) ",
    "needs containers": r"\b(docker|kubectl) ",
    "reaches other hosts": r"://(?!lab\.example\b)|localhost|127\.0\.0\.1",
    "downloads weights": r"^lfbench weights",
    "fuzzes for minutes": r"test_bad_files\.py",
    "needs JPLM's programs": r"jpl-encoder-bin|codec: jplm",
    "is a long fit without a GPU": r"3dgs",
}
STATEMENTS_NOT_RUN = {
    "tests/cli runs it": r"^lfbench demo\b",
    "the fixture `gateway` runs it": r"^lfbench serve$",
}
YAML_KINDS = {
    "anchors": ("protocol.yaml", ProtocolRequest),
    "decode": ("codec.yaml", Manifest),
    "method": ("design.yaml", StudyDesign),
    "conditions": ("benchmark.yaml", Benchmark),
}
"""By the first of these keys that a block has: the name that commands give its file, and what reads it."""
PLACEHOLDERS = re.compile(r"(LFBENCH_URL|LFBENCH_API_KEY)=(?:https://lab\.example|lfb_\.\.\.)")


def runs(text, exceptions):
    return not any(re.search(pattern, text, re.MULTILINE) for pattern in exceptions.values())


def examples_of(page):
    found = blocks(page, "sh", "console", "python", "yaml", "csv")
    return [(language, text) for language, text in found if runs(text, BLOCKS_NOT_RUN)]


def save_yaml(text):
    """A block of conditions alone gets a scene."""
    document = parse_yaml(text.encode())
    name, model = next(kind for key, kind in YAML_KINDS.items() if key in document)
    scenes = "scenes: {greek: data/greek}\n" if model is Benchmark and "scenes" not in document else ""
    Path(name).write_text(scenes + text)
    read_yaml(Path(name), model)
    return model


def join_lab(gateway, *, with_protocol):
    """Earlier pages' submissions go, and with them their protocol `call-1`."""
    lab = gateway.lab
    for submission in list(lab.submissions()):
        lab.delete(submission.id)
    for protocol in list(lab.protocols()):
        lab.delete_protocol(protocol.name)
    if with_protocol:
        anchors = {"x265": {"codec": "x265"}}
        gateway.define(name="call-1", scenes=["small"], bpp=[1], tolerance=0.5, anchors=anchors, metrics=["psnr-y"])
    os.environ.update(LFBENCH_URL=gateway.url, LFBENCH_API_KEY=gateway.key)


def vote_at_random(link, choose):
    observer = HttpObserver(link)
    sitting = observer.sitting()
    while sitting["state"] == "open":
        number = sitting["trials"][0]["number"]
        observer.frames(sitting["trials"][0])
        sitting = observer.vote(number, choose((0, 1))).raise_for_status().json()


def run_commands(language, text):
    for statement, shown in statements(language, text):
        if runs(statement, STATEMENTS_NOT_RUN):
            printed = enter(PLACEHOLDERS.sub(r"\1=$\1", statement))
            assert " ".join(shown.split()) in " ".join(printed.split())
            for seed, link in enumerate(re.findall(r"\S+observe#\S+", printed)[:3]):
                vote_at_random(link, Random(seed).choice)


@pytest.fixture
def scratch(stand_ins, tmp_path, monkeypatch):
    """The working folder. Without a key, no command calls a gateway that the test did not start."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Path(".curlrc").write_text("--fail-with-body\n--no-progress-meter\n--noproxy *\n")
    with patch.dict(os.environ, LFBENCH_THREADS="1", CURL_HOME=str(tmp_path), LFBENCH_URL="", LFBENCH_API_KEY=""):
        yield


@pytest.mark.usefixtures("scratch")
@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page, request):
    examples = examples_of(page)
    whole = "".join(text for _, text in examples)
    if "cp -r examples/codec my-codec" not in whole:
        request.getfixturevalue("my_codec")
    if re.search("LFBENCH_API_KEY|lfbench submit", whole):
        join_lab(request.getfixturevalue("gateway"), with_protocol="protocols create" not in whole)
    given = {"lfbench": lfbench, "reference": lfbench.read("REF"), "distorted": lfbench.read("DIST")}
    given |= {"url": os.environ["LFBENCH_URL"], "key": os.environ["LFBENCH_API_KEY"]}
    # A command may come before the file that it names, which is then the page's first of that kind.
    for language, text in reversed(examples):
        if language == "yaml":
            save_yaml(text)
    for language, text in examples:
        if language == "python":
            exec(compile(text, page.name, "exec"), given)
        elif language == "csv":
            Path("points.csv").write_text(text)
        elif language != "yaml":
            run_commands(language, text)
        elif save_yaml(text) is Benchmark:
            enter("lfbench run benchmark.yaml --out out")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_parser_knows_every_command_and_option(page):
    """Also those that are not run."""
    for block in blocks(page, "sh", "console"):
        for statement, _ in statements(*block):
            for arguments in re.findall(r"(?:^|\$\(|=\S+ |-- |gateway )lfbench ([^<>|;)]+)", statement):
                parse(shlex.split(arguments, comments=True))


@pytest.mark.parametrize(
    "arguments", [["weights", "--lost"], ["scenes", "upload", "flowers"], ["serve", "--port", "x"]]
)
def test_a_command_that_the_parser_refuses_is_noticed(arguments):
    with pytest.raises(Exception, match=r"No such option|Missing|valid integer"):
        parse(arguments)
