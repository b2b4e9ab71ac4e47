"""A gateway and its workers as real processes, started as an administrator would start them."""

import re
import secrets
import signal
from contextlib import suppress

import httpx
import psutil

from command import LFBENCH
from lfbench.api.client import Client
from lfbench.api.keys import KeyRequest
from lfbench.api.protocols import ProtocolRequest
from lfbench.api.submissions import SubmissionRequest
from lfbench.jobs.lab.bucket_store import _client
from lfbench.jobs.lab.settings import LabSettings
from servers import Process, free_port, wait_until


def lab_settings(redis, minio, postgres):
    """With a bucket and a database of their own."""
    return {
        "LFBENCH_REDIS_URL": redis.url,
        "LFBENCH_DATABASE_URL": postgres.new_database(),
        "LFBENCH_S3_BUCKET": f"test-{secrets.token_hex(6)}",
        **minio.settings,
    }


class Deployment:
    def __init__(self, folder, settings=()):
        self.folder, self.settings, self.workers = folder, dict(settings), []
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.gateway = Process(
            [LFBENCH, "serve", "--port", port],
            folder / "gateway.log",
            {**self.settings, "LFBENCH_HOME": str(folder / "gateway")},
            answers=lambda: httpx.get(f"{self.url}/healthz").is_success,
        )

    def __enter__(self):
        self.gateway.start().ready()
        self.key = re.search(r"lfb_\S+", self.gateway.log.read_text())[0]
        self.lab = Client(self.url, self.key)
        return self

    def __exit__(self, *_):
        for process in (self.gateway, *self.workers):
            kill_with_children(process)

    def start_worker(self, service, *options, **settings):
        """Each has a cache of its own, as on another machine."""
        name = f"{service}-{len(self.workers)}"
        environment = {**self.settings, "LFBENCH_HOME": str(self.folder / name), **settings}
        self.workers.append(Process([LFBENCH, "worker", service, *options], self.folder / f"{name}.log", environment))
        return self.workers[-1].start()

    def new_key(self, name="proponent", **options):
        return self.lab.create_key(KeyRequest(name=name, **options)).secret

    def proponent(self, name="proponent", **options):
        return Client(self.url, self.new_key(name, **options))

    def http(self, key=None):
        return httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {key or self.key}"}, timeout=70)

    def define(self, **protocol):
        return self.lab.create_protocol(ProtocolRequest.model_validate(protocol))

    def stored(self):
        """The names of all objects in the store."""
        if "LFBENCH_S3_URL" in self.settings:
            settings = LabSettings(
                **{name[8:].lower(): value for name, value in self.settings.items() if "S3" in name},
                redis_url="redis://",
            )
            return {item.object_name for item in _client(settings).list_objects(settings.s3_bucket, recursive=True)}
        root = self.folder / "gateway/store"
        return {
            str(path.relative_to(root)) for part in root.iterdir() if part.name != "scratch" for path in part.glob("*")
        }


def submit(client, protocol, **conditions):
    return client.submit(SubmissionRequest.model_validate({"protocol": protocol, "conditions": conditions})).id


def ended(client, submission, seconds=60):
    wait_until(lambda: client.status(submission).state != "running", seconds)
    return client.status(submission)


def scores(results):
    return {(row.scene, row.stimulus): (row.bpp, row.values) for row in results.stimuli}


def job_processes(process):
    """The children in which a worker, or a gateway on its own, runs jobs."""
    found = []
    for child in psutil.Process(process.process.pid).children():
        with suppress(psutil.Error):
            found += [child] if "spawn_main" in str(child.cmdline()) else []
    return found


def kill_with_children(process):
    if process.process.poll() is None:
        children = job_processes(process)
        process.stop(signal.SIGKILL)
        for child in children:
            with suppress(psutil.Error):
                child.kill()
