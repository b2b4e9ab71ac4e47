"""The services beside a local run, the rate of status polls, and the cost of status and dispatch by size.

It starts real Redis, MinIO and PostgreSQL with the tests' own helpers.
"""

import asyncio
import json
import os
import statistics
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from command import lfbench_command
from deployment import Deployment, lab_settings, scores, submit
from lfbench.jobs.dispatch import Event
from lfbench.jobs.lab.broker import Broker
from lfbench.jobs.lab.settings import LabSettings
from lfbench.jobs.records import Failure
from lfbench.report.results import Results
from servers import Minio, Postgres, Redis, wait_until

ANCHOR = {"codec": "x265", "qp": [22, 27, 32, 37]}
SPARSE = {**ANCHOR, "step": 4}
METRICS = ["psnr-y", "psnr-yuv", "ssim"]


def beside_a_local_run(lab, scenes):
    """Each side reads the scenes inside the time. The services share a home, as they do by default on one machine."""
    file = lab.folder / "bench.yaml"
    conditions = {"x265": ANCHOR, "x265+flow": SPARSE}
    file.write_text(json.dumps({"scenes": scenes, "conditions": conditions, "metrics": METRICS}))
    start = time.perf_counter()
    local = Results.model_validate_json(lfbench_command("run", file, "--out", lab.folder / "out", "--json").stdout)
    local_seconds = time.perf_counter() - start

    workers = [
        lab.start_worker(service, LFBENCH_HOME=str(lab.folder / "gateway"))
        for service in ("encoder", "interpolator", "scorer")
    ]
    wait_until(lambda: all("worker started" in worker.log.read_text() for worker in workers))
    start = time.perf_counter()
    for name, path in scenes.items():
        lab.lab.upload_scene(name, Path(path))
    lab.define(name="real", scenes=list(scenes), anchors={"x265": ANCHOR}, metrics=METRICS)
    submission = submit(lab.lab, "real", **{"x265+flow": SPARSE})
    lab.lab.wait(submission)
    lab.lab.download_result(submission, "report.html", lab.folder / "report.html")
    seconds = time.perf_counter() - start
    same = scores(lab.lab.results(submission)) == scores(local)
    print(
        f"{', '.join(scenes)}: local {local_seconds:.1f} s, services {seconds:.1f} s, "
        f"{seconds / local_seconds:.2f}x (goal 1.2x); the same scores: {same}"
    )
    second = submit(lab.lab, "real", other={"codec": "x265", "qp": 45})
    lab.lab.wait(second)
    again = sum((job.stimulus or "").startswith("x265-") for job in lab.lab.jobs(second))
    print(f"A second submission ran {again} of the anchor's jobs (goal 0)")
    for worker in workers:
        worker.stop()
    return submission


async def polled(lab, submission, connections, seconds):
    """Each request's time. The client is bare sockets, since it shares the cores with the gateway."""
    request = f"GET /v1/submissions/{submission} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {lab.key}\r\n\r\n"
    times, end = [], time.perf_counter() + seconds

    async def poll():
        reader, writer = await asyncio.open_connection("127.0.0.1", int(lab.url.rpartition(":")[2]))
        while (start := time.perf_counter()) < end:
            writer.write(request.encode())
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                sys.exit(head.decode())
            await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
            times.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(poll() for _ in range(connections)))
    return times


def polls(lab, submission, label):
    times = asyncio.run(polled(lab, submission, connections=50, seconds=5))
    print(
        f"{label}: {len(times) / 5:.0f} polls a second, p99 {1000 * np.quantile(times, 0.99):.0f} ms (goal 1000, 100)"
    )


def cost_by_size(lab, broker, scene, jobs):
    """With no worker running, 80 of the jobs are reported as failed; each makes the gateway survey and dispatch."""
    name = f"size-{jobs}"
    lab.lab.upload_scene(name, Path(scene), views="1x1", window=f"16x16+{len(name)}+0")
    lab.define(name=name, scenes=[name], anchors={"anchor": {"codec": "x265", "qp": 30}}, metrics=["psnr-y"])
    rates = (np.arange(1, jobs) / 250).tolist()
    conditions = {
        f"c{first}": {"codec": "x265", "crf": rates[first : first + 100]} for first in range(0, jobs - 1, 100)
    }
    queued, start = broker.depths()["encode"], time.perf_counter()
    submission = submit(lab.lab, name, **conditions)
    wait_until(lambda: broker.depths()["encode"] - queued >= jobs, 600)
    sending = (time.perf_counter() - start) / jobs

    keys = [job["key"] for job in lab.http().get(f"/v1/submissions/{submission}/jobs?limit=80").json()["items"]]
    gateway = psutil.Process(lab.gateway.process.pid)
    before = sum(gateway.cpu_times()[:2])
    for key in keys:
        broker.report(Event(key=key, what="failed", failure=Failure(kind="encode", cause="benchmark")))
        time.sleep(0.04)
    wait_until(lambda: lab.lab.status(submission).stimuli.failed == len(keys))
    ending = (sum(gateway.cpu_times()[:2]) - before) / len(keys)

    # A list is never answered from memory, so it shows what a status costs to make.
    with lab.http() as http:
        status = statistics.median(http.get("/v1/submissions?limit=1").elapsed.total_seconds() for _ in range(200))
    print(
        f"{jobs:6} jobs: {1000 * sending:.1f} ms to queue each, {1000 * ending:.1f} ms of CPU for the end of one, "
        f"{1000 * status:.1f} ms for an uncached status"
    )
    return submission


def main():
    if not os.environ.get("LFBENCH_TEST_DATA"):
        sys.exit("Set LFBENCH_TEST_DATA to the folder of public test data.")
    names = sys.argv[1:] or ["flowers", "antinous", "shop"]
    scenes = {name: str(Path(os.environ["LFBENCH_TEST_DATA"], "lightfields", name).resolve()) for name in names}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        redis, minio, postgres = Redis(folder), Minio(folder), Postgres()
        for server, stop in ((redis, redis.stop), (minio, minio.stop), (postgres, postgres.remove)):
            stack.callback(stop)
            server.start().ready()
        lab = stack.enter_context(Deployment(folder, lab_settings(redis, minio, postgres)))
        lfbench_command("demo", "--out", folder / "compiling")
        polls(lab, beside_a_local_run(lab, scenes), "Finished")
        os.environ.update(lab.settings)
        for jobs in (100, 1000, 10_000):
            submission = cost_by_size(lab, Broker(LabSettings()), scenes[names[0]], jobs)
        polls(lab, submission, "Running, with 10,000 jobs")


if __name__ == "__main__":
    main()
