import os
import secrets
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from lfbench import InputError
from lfbench.jobs.lab.bucket_store import BucketStore, StoreUnreachableError
from lfbench.jobs.lab.settings import LabSettings


@pytest.fixture
def store(minio, tmp_path, monkeypatch):
    own = {
        "HOME": tmp_path,
        "REDIS_URL": "redis://unused",
        "S3_BUCKET": secrets.token_hex(6),
        "CACHE_GIB": 2500 / 2**30,
    }
    for name, value in (minio.settings | {f"LFBENCH_{name}": value for name, value in own.items()}).items():
        monkeypatch.setenv(name, str(value))
    store = BucketStore(LabSettings.from_environment(), patient=False)
    store.prepare()
    return store


def test_objects_come_and_go(store):
    assert (store.read("a/b"), store.exists("a/b")) == (None, False)
    store.write("a/b", b"content")
    assert (store.read("a/b"), store.exists("a/b"), store.file("a/b").read_bytes()) == (b"content", True, b"content")
    store.delete("a/b")
    with pytest.raises(FileNotFoundError):
        store.file("a/b")


def test_the_cache_drops_what_was_used_longest_ago(store):
    paths = []
    for age, name in enumerate("abc"):
        store.write(name, name.encode() * 1000)
        paths.append(store.file(name))
        os.utime(paths[-1], (age, age))
    assert [path.exists() for path in paths] == [False, True, True]
    assert store.file("a").read_bytes() == b"a" * 1000
    assert [path.exists() for path in paths] == [True, False, True]


def test_a_wrong_secret_is_told_at_the_start(store, monkeypatch):
    monkeypatch.setenv("LFBENCH_S3_SECRET_KEY", "wrong-secret")
    with pytest.raises(InputError, match="check the LFBENCH_S3_"):
        BucketStore(LabSettings.from_environment(), patient=True).prepare()


def test_half_a_lab_s_settings_are_refused_without_showing_secrets(monkeypatch):
    monkeypatch.setenv("LFBENCH_REDIS_URL", "redis://:hush@127.0.0.1")
    with pytest.raises(InputError, match="set both") as caught:
        LabSettings.from_environment()
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize(("status", "expected"), [(429, StoreUnreachableError), (413, PermissionError)])
def test_only_what_may_pass_is_waited_for_behind_a_proxy(status, expected, tmp_path):
    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(status)

    with HTTPServer(("127.0.0.1", 0), Proxy) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        settings = LabSettings(
            home=tmp_path, redis_url="redis://", s3_url=address, s3_access_key="a", s3_secret_key="b"
        )
        with pytest.raises(expected):
            BucketStore(settings, patient=False).read("format")
        server.shutdown()
