"""Containers played by plain processes: folders stand for volumes, and loopback ports for the servers' names."""

import os
import re
import subprocess
import sys
from pathlib import Path

import httpx
from redis import Redis

from command import LFBENCH
from deploy.descriptions import IMAGE_SETTINGS, ROOT
from deployment import kill_with_children
from lfbench.api.client import Client
from servers import Postgres, Process, free_port, program, wait_until

_PORTS = {"redis": 6379, "minio": 9000, "postgres": 5432}


class Stage:
    def __init__(self, folder, containers, kernels):
        self.folder, self.containers, self.processes, self.postgres = folder, containers, {}, None
        self.ports = {name: free_port() for name in ("redis", "minio", "gateway")}
        self.url = f"http://127.0.0.1:{self.ports['gateway']}"
        self.http = httpx.Client(base_url=self.url)
        self._in_image = {
            "/opt/lfbench/kernels": kernels,
            "/opt/lfbench/make_secrets.py": ROOT / "deploy/make_secrets.py",
            "/secrets": folder / "secrets",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(*self.processes)
        if self.postgres:
            self.postgres.remove()

    def volume(self, name):
        path = self.folder / "volumes" / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def file(self, name, path):
        """What the container `name` has at `path`."""
        return Path(self._local(name, path))

    def client(self):
        return Client(self.url, self.file("gateway", "/secrets/gateway/LFBENCH_LAB_KEY").read_text())

    def start_servers(self):
        """With the passwords that the containers are given. Only then do the secrets point anywhere that exists."""
        password = self.file("postgres", self.containers["postgres"].environment["POSTGRES_PASSWORD_FILE"]).read_text()
        self.postgres = Postgres(password).start().ready()
        self.postgres.new_database(self.containers["postgres"].environment["POSTGRES_USER"])
        self.ports["postgres"] = self.postgres.port
        for secret in (self.folder / "volumes").glob("*/LFBENCH_*_URL"):
            url = secret.read_text()
            for name, port in _PORTS.items():
                url = re.sub(rf"\b{name}(\.lfbench\.svc)?:{port}\b", f"127.0.0.1:{self.ports[name]}", url)
            assert httpx.URL(url).host == "127.0.0.1"
            secret.write_text(url)
        self.start_redis()
        address = f"127.0.0.1:{self.ports['minio']}"
        self.start("minio", [program("minio"), *self.containers["minio"].command, "--address", address])

    def start_redis(self):
        options = ["--bind", "127.0.0.1", "--port", self.ports["redis"]]
        self.start(
            "redis", [program("valkey-server"), *self.containers["redis"].command[1:], *options], cwd=self.folder
        )
        client = Redis.from_url(self.file("gateway", "/secrets/workers/LFBENCH_REDIS_URL").read_text(), retry=None)
        wait_until(client.ping, tolerated=Exception)

    def start(self, name, command=None, settings=(), **options):
        words, environment = self._prepared(name, command or self.containers[name].command)
        self.processes[name] = Process(words, self.folder / f"{name}.log", environment | dict(settings), **options)
        return self.processes[name].start()

    def stop(self, *names):
        for name in names:
            kill_with_children(self.processes[name])

    def start_gateway(self):
        self.start("gateway", answers=lambda: self.http.get("/readyz").is_success).ready()

    def run(self, name, command=None, status=0, **options):
        """As `exec` would, or the container's own command to its end."""
        words, environment = self._prepared(name, command or self.containers[name].command)
        done = subprocess.run(words, env=os.environ | environment, capture_output=True, timeout=150, **options)
        assert status in (None, done.returncode), done.stderr.decode()
        return done

    def probes_pass(self, name):
        assert self.processes[name].process.poll() is None, self.processes[name].log.read_text()
        probes = {tuple(probe) for probe in self.containers[name].probes}
        return all(self.run(name, probe, status=None).returncode == 0 for probe in probes)

    def _prepared(self, name, command):
        programs = {"lfbench": LFBENCH, "python": sys.executable}
        words = [programs.get(command[0], command[0]), *(self._local(name, str(word)) for word in command[1:])]
        settings = IMAGE_SETTINGS | self.containers[name].environment
        return words, {key: self._local(name, value) for key, value in settings.items()} | {"LFBENCH_THREADS": "1"}

    def _local(self, name, text):
        places = {path: self.volume(volume) for path, volume in self.containers[name].volumes.items()} | self._in_image
        text = re.sub(r"\b8000\b", str(self.ports["gateway"]), text).replace("0.0.0.0", "127.0.0.1")
        return re.sub(rf"(?<![^:])({'|'.join(places)})(?![^/:])", lambda found: str(places[found[1]]), text)
