"""Real Valkey (Redis), MinIO and PostgreSQL servers on loopback, installed from conda-forge on first use."""

import asyncio
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from tempfile import mkdtemp

import httpx
import psycopg
import redis
from filelock import FileLock

IS_ROOT = os.geteuid() == 0
# PostgreSQL will not run as root, and the user that it runs as instead may not be let into the checkout.
PREFIX = Path("/var/cache/lfbench-test-servers") if IS_ROOT else Path(__file__).parents[1] / ".servers"


def program(name):
    PREFIX.mkdir(parents=True, exist_ok=True)
    with FileLock(PREFIX / "lock"):
        if not (PREFIX / "installed").exists():
            asyncio.run(_install())
            (PREFIX / "installed").touch()
    return str(PREFIX / "env" / "bin" / name)


async def _install():
    from rattler import VirtualPackage, install, solve

    packages = ["valkey-server", "minio-server", "postgresql"]
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, PREFIX / "env", cache_dir=PREFIX / "downloads", show_progress=False)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60, tolerated=()):
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except tolerated:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.05)


class Process:
    """A program that can be stopped and started again, with its output in `log`."""

    def __init__(self, arguments, log, environment=(), answers=lambda: True, **options):
        self.log, self.process = log, None
        self._arguments, self._answers = [str(argument) for argument in arguments], answers
        self._options = {"env": os.environ | dict(environment), "process_group": 0, **options}

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self._arguments, stdout=log, stderr=subprocess.STDOUT, **self._options)
        return self

    def ready(self):
        def answers():
            assert self.process.poll() is None, self.log.read_text()
            return self._answers()

        wait_until(answers, tolerated=(httpx.HTTPError, redis.RedisError, psycopg.Error))
        return self

    def stop(self, how=signal.SIGKILL):
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(60)


class Redis(Process):
    """It keeps nothing on disk, so it always starts empty."""

    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        arguments = [program("valkey-server"), "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
        super().__init__(arguments, folder / "redis.log", answers=redis.Redis.from_url(self.url, retry=None).ping)


class Minio(Process):
    def __init__(self, folder):
        address = f"127.0.0.1:{free_port()}"
        user, password = secrets.token_hex(8), secrets.token_hex(16)
        self.settings = {
            "LFBENCH_S3_URL": f"http://{address}",
            "LFBENCH_S3_ACCESS_KEY": user,
            "LFBENCH_S3_SECRET_KEY": password,
        }
        super().__init__(
            [program("minio"), "server", folder / "minio", "--address", address, "--certs-dir", folder / "certs"],
            folder / "minio.log",
            {"MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"},
            answers=lambda: httpx.get(f"http://{address}/minio/health/cluster", trust_env=False).is_success,
        )


class Postgres(Process):
    def __init__(self):
        self.folder, port = Path(mkdtemp(prefix="lfbench-postgres-")), free_port()
        self._url = f"postgresql://lfbench@127.0.0.1:{port}/"
        account = {"cwd": self.folder}
        if IS_ROOT:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            account |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        setup = [
            program("initdb"),
            "-D",
            "data",
            "-U",
            "lfbench",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        ]
        subprocess.run(setup, check=True, capture_output=True, **account)
        arguments = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", self.folder]
        super().__init__(arguments, self.folder / "log", answers=self.new_database, **account)

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url + name

    def remove(self):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)
