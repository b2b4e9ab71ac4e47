"""Codecs that misbehave within small bounds, against files and listeners that these tests set up."""

import json
import os
import pickle
import signal
import socket
import subprocess
import sys
from uuid import uuid4

import psutil
import pytest

from codec_packages import ENCODE, SANDBOXED, UNCONFINED, Bench, copier, needs_sandbox
from lfbench import InputError
from lfbench.jobs.survey import survey
from lfbench_encoder.sandbox import sandbox_problem
from servers import wait_until

EITHER = pytest.mark.parametrize(
    "handlers",
    [pytest.param(SANDBOXED, marks=needs_sandbox, id="sandboxed"), pytest.param(UNCONFINED, id="unconfined")],
)
# The grandchild leaves both its session and its parent.
DETACH = """
if not os.fork():
    os.setsid()
    if not os.fork():
        time.sleep(30)
    os._exit(0)
os.wait()
"""


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path, SANDBOXED)


def printed(bench, lines, **manifest):
    row = bench.copy(lines, **manifest)
    assert row.failure is None, row.failure
    return bench.log("encode").splitlines()[1:]


def attempts(*statements):
    return "".join(
        f"try:\n    {statement}\n    print('allowed')\nexcept OSError:\n    print('refused')\n"
        for statement in statements
    )


def marked(mark):
    """The running copies of the codec that was given `mark` as an argument."""
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return [words for words in commands if mark in words and "python" in words[0]]


@pytest.mark.parametrize(
    ("handlers", "verdict"), [pytest.param(SANDBOXED, "refused", marks=needs_sandbox), (UNCONFINED, "allowed")]
)
def test_the_hosts_files_and_listeners_are_out_of_reach(tmp_path, handlers, verdict):
    """The unconfined run shows that each attempt would work."""
    bench, secret = Bench(tmp_path, handlers), tmp_path / "secret"
    secret.write_text("text")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        lines = "import socket\n" + attempts(
            f"socket.create_connection({listener.getsockname()!r}, 2)",
            f"open({str(secret)!r})",
            f"open({str(tmp_path / 'planted')!r}, 'w')",
            f"os.listdir({str(bench.store.root)!r})",
            f"os.kill({os.getpid()}, 0)",
            "open(sys.argv[0], 'a')",
            "open(files[0], 'a')",
        )
        assert printed(bench, lines) == [verdict] * 7


@needs_sandbox
def test_a_codec_has_no_capabilities_and_none_of_the_workers_environment(bench, monkeypatch):
    monkeypatch.setenv("WORKER_SECRET", "text")
    lines = """
        print({line.split()[1] for line in open('/proc/self/status') if line.startswith('Cap')})
        print(any(b'WORKER_SECRET' in path.read_bytes() for path in Path('/proc').glob('[0-9]*/environ')))
        print([line.split(':')[0].strip() for line in open('/proc/net/dev')][2:])
        print([folder for folder in ('/', '/dev', '/usr', '/usr/lib', '/runtime') if os.access(folder, os.W_OK)])
        print(os.system('unshare --user true 2>/dev/null') != 0, os.system('unshare true'))
    """
    assert printed(bench, lines) == ["{'0000000000000000'}", "False", "['lo']", "[]", "True 0"]


@needs_sandbox
def test_nothing_passes_from_the_encoder_to_the_decoder(bench):
    places = ["/tmp/kept", "/dev/shm/kept", "kept"]
    bench.copy(f"for place in {places}: Path(place).touch()", f"print(any(map(os.path.exists, {[*places, '/input']})))")
    assert bench.log("decode").endswith("False")


@needs_sandbox
def test_a_labs_runtime_is_shown_read_only_to_those_that_name_it(bench, monkeypatch, tmp_path):
    tool = tmp_path / "runtime" / "bin" / "tool"
    tool.parent.mkdir(parents=True)
    tool.write_text('#!/bin/sh\necho "$GREETING"; touch "$0.new" || echo read-only; exit 1\n')
    tool.chmod(0o755)
    runtimes = {"lab": {"folders": [str(tmp_path / "runtime")], "environment": {"GREETING": "hello"}}}
    monkeypatch.setenv("LFBENCH_CODEC_RUNTIMES", json.dumps(runtimes))
    log = bench.copy(encode="tool {input} {bitstream} {quality}", runtime="lab").failure.log.splitlines()
    assert {"hello", "read-only"} <= set(log)
    assert printed(bench, attempts(f"open({str(tool)!r})")) == ["refused"]
    assert "unknown runtime 'torch'; choose from python, lab" in bench.copy(runtime="torch").failure.cause


@needs_sandbox
@pytest.mark.parametrize(
    ("limit", "amount", "lines"),
    [
        ("SECONDS", "0.5", ""),
        ("MEMORY", "100MB", "os.fork(); os.fork(); held = b'x' * 40_000_000"),
        ("PROCESSES", "8", "for _ in range(3): os.fork()"),
        ("OUTPUT", "1MB", "for name in 'abc': Path('/tmp', name).write_bytes(bytes(400_000))"),
        ("OUTPUT", "1MB", "held = open('a', 'wb', 0); os.unlink('a'); held.write(bytes(1_500_000))"),
        ("FILES", "20", "for number in range(30): Path(str(number)).touch()"),
        ("LOG", "100kB", "print('x' * 200_000, flush=True)"),
    ],
)
def test_a_limit_ends_the_whole_tree(bench, monkeypatch, limit, amount, lines):
    monkeypatch.setenv(f"LFBENCH_CODEC_{limit}", amount)
    mark = uuid4().hex
    row = bench.copy(f"{DETACH}{lines}\ntime.sleep(20); print('survived')", encode=f"{ENCODE} {mark}")
    assert "the encoder was stopped at the limit of" in row.failure.cause
    assert f"LFBENCH_CODEC_{limit}" in row.failure.cause
    assert "survived" not in row.failure.log
    assert len(row.failure.log) < 20_000
    assert marked(mark) == []
    assert list((bench.store.root / "scratch").iterdir()) == []


@needs_sandbox
def test_a_file_cannot_outgrow_the_limit_between_two_looks(bench, monkeypatch):
    monkeypatch.setenv("LFBENCH_CODEC_OUTPUT", "1MB")
    failure = bench.copy("os.truncate(target, 5_000_000)").failure
    assert "File too large" in failure.log


@EITHER
def test_time_and_memory_count_a_programs_children_and_stragglers_are_ended(tmp_path, handlers):
    mark = uuid4().hex
    child = (
        "if not os.fork():\n    held = b'x' * 60_000_000\n    while time.process_time() < 0.3: pass\n    os._exit(0)"
    )
    bench = Bench(tmp_path, handlers)
    row = bench.copy(f"{child}\nos.wait()\n{DETACH}time.sleep(0.3)", encode=f"{ENCODE} {mark}")
    assert 0.3 <= row.encoding.cpu_seconds < row.encoding.seconds - 0.1
    assert row.decode_peak_memory_bytes < 60_000_000 < row.encoding.peak_memory_bytes < 120_000_000
    assert marked(mark) == []


@pytest.mark.parametrize("module", [pytest.param("handlers", marks=needs_sandbox), "unconfined"])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_tree_dies_with_the_handlers_process(bench, module, ending):
    mark = uuid4().hex
    lines = (
        "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)" + DETACH + "Path('up').touch(); time.sleep(30)"
    )
    plan = bench.plan(copier(bench.folder / "p", lines, encode=f"{ENCODE} {mark}"))
    job = survey(plan.batches[0], bench.store, {})[0].job
    script = f"import pickle, sys, lfbench_encoder.{module} as m; m.HANDLERS['encode'](*pickle.load(sys.stdin.buffer))"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as handler:
        pickle.dump((job, bench.store), handler.stdin)
        handler.stdin.close()
        wait_until(lambda: list(bench.store.root.glob("scratch/*/*/work/up")))
        assert len(marked(mark)) == 2
        handler.send_signal(ending)
    wait_until(lambda: not marked(mark))


@pytest.mark.parametrize(
    ("bwrap", "reason"), [(None, "install bubblewrap"), ("echo no namespaces >&2; exit 1", "no names")]
)
def test_without_a_sandbox_nothing_is_run(bench, monkeypatch, tmp_path, bwrap, reason):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("chmod", "rm"):
        (tools / name).symlink_to(f"/bin/{name}")
    if bwrap:
        (tools / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n")
        (tools / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tools))
    assert reason in sandbox_problem()
    cause = bench.copy(f"open({str(tmp_path / 'ran')!r}, 'w')").failure.cause
    assert "refuses packaged code" in cause
    assert reason in cause
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("MEMORY", "lots", "memory"),
        ("RUNTIMES", "{", "not JSON"),
        ("RUNTIMES", '{"a": {"folders": ["b"]}}', "absolute"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, name, value, message):
    monkeypatch.setenv(f"LFBENCH_CODEC_{name}", value)
    with pytest.raises(InputError, match=message):
        sandbox_problem()
