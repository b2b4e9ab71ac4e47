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
SERVERS = (PREFIX, ["valkey-server", "minio-server", "postgresql"])
DEPLOYMENT_TOOLS = (PREFIX / "tools", ["docker-compose", "etcd", "kubernetes-client", "kubernetes-server", "openssl"])


def program(name, source=SERVERS):
    prefix, packages = source
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix / "lock"):
        if not (prefix / "installed").exists():
            asyncio.run(_install(prefix, packages))
            (prefix / "installed").touch()
    return str(prefix / "env" / "bin" / name)


async def _install(prefix, packages):
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, prefix / "env", cache_dir=prefix / "downloads", show_progress=False)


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
    def __init__(self, password="test"):
        self.folder, self.port = Path(mkdtemp(prefix="lfbench-postgres-")), free_port()
        self._url = f"postgresql://lfbench:{password}@127.0.0.1:{self.port}/"
        (self.folder / "password").write_text(password)
        (self.folder / "password").chmod(0o644)
        account = {"cwd": self.folder}
        if IS_ROOT:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            account |= {"user": nobody.pw_uid, "group": nobody.pw_gid}
        setup = [program("initdb"), "-D", "data", "-U", "lfbench", "-E", "UTF8", "--no-locale", "--no-sync"]
        setup += ["--auth-local", "trust", "--auth-host", "scram-sha-256", "--pwfile", "password"]
        subprocess.run(setup, check=True, capture_output=True, **account)
        arguments = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", self.folder]
        super().__init__(arguments, self.folder / "log", answers=self.new_database, **account)

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url + name

    def remove(self):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)


class Kubernetes(Process):
    """An API server and its etcd. With no controller and no node, it judges and keeps objects but runs nothing."""

    def __init__(self, folder):
        store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        etcd = {"data-dir": folder / "etcd", "listen-client-urls": store, "advertise-client-urls": store}
        etcd |= {"listen-peer-urls": peers, "initial-advertise-peer-urls": peers, "initial-cluster": f"default={peers}"}
        self.etcd = Process(_with_options("etcd", etcd), folder / "etcd.log")
        port, token, key = free_port(), secrets.token_hex(16), folder / "key.pem"
        (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
        subprocess.run([program("openssl", DEPLOYMENT_TOOLS), "genrsa", "-out", key], check=True, capture_output=True)
        server = {"etcd-servers": store, "bind-address": "127.0.0.1", "advertise-address": "127.0.0.1"}
        server |= {"secure-port": port, "cert-dir": folder, "token-auth-file": folder / "tokens"}
        server |= {"service-account-key-file": key, "service-account-signing-key-file": key}
        server |= {"service-account-issuer": "test", "service-cluster-ip-range": "10.0.0.0/24"}
        # No controller makes the service accounts that pods would need.
        server |= {"endpoint-reconciler-type": "none", "disable-admission-plugins": "ServiceAccount"}
        url, certificate = f"https://127.0.0.1:{port}", folder / "apiserver.crt"
        client = {"kubeconfig": os.devnull, "cache-dir": folder / "cache", "server": url, "token": token}
        self._kubectl = _with_options("kubectl", client | {"certificate-authority": certificate})
        http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, verify=False)
        super().__init__(
            _with_options("kube-apiserver", server),
            folder / "apiserver.log",
            answers=lambda: http.get("/readyz").is_success,
        )

    def kubectl(self, *arguments, given=None, status=0):
        command = [*self._kubectl, *map(str, arguments)]
        done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=120)
        assert done.returncode == status, done.stderr
        return done


def _with_options(tool, options):
    return [program(tool, DEPLOYMENT_TOOLS), *(f"--{name}={value}" for name, value in options.items())]
