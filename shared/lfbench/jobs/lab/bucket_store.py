"""The store as a bucket of MinIO or any other S3 service."""

import io
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache
from http import HTTPStatus
from pathlib import Path
from ssl import SSLCertVerificationError
from typing import BinaryIO, TypeVar

import urllib3
from minio import Minio, S3Error
from minio.error import InvalidResponseError, ServerError
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, stop_never, wait_exponential

from lfbench.errors import InputError
from lfbench.jobs.lab.file_cache import FileCache
from lfbench.jobs.lab.settings import LabSettings
from lfbench.jobs.store import FORMAT, temporary_folder

Result = TypeVar("Result")

_MAX_SINGLE_UPLOAD = 5 * 10**9
_CUT_OFF = ("NoSuchUpload", "RequestTimeout")
"""The codes of an upload that a restart forgot or that stalled, which has to begin again."""


class StoreUnreachableError(ConnectionError):
    """The store does not answer, or cannot serve just now."""


@dataclass(frozen=True)
class BucketStore:
    settings: LabSettings
    patient: bool
    """Whether to wait out an outage however long it lasts, as a job does rather than lose its work."""
    scratch_root: Path | None = None

    def prepare(self) -> None:
        """Make the bucket if it is missing, and check the keys and the format."""
        try:
            if not self._call(lambda s3, bucket: s3.bucket_exists(bucket)):
                self._call(lambda s3, bucket: s3.make_bucket(bucket))
        except PermissionError as error:
            # Another service may have made it at the same moment.
            if "BucketAlreadyOwnedByYou" not in str(error):
                raise InputError(f"{error}; check the LFBENCH_S3_* settings") from error
        if (found := self.read("format")) is None:
            self.write("format", FORMAT)
        elif found != FORMAT:
            raise InputError(f"the bucket {self.settings.s3_bucket} is not a store that this version of lfbench wrote")
        self._cache.clear_abandoned()

    def exists(self, name: str) -> bool:
        try:
            self._call(lambda s3, bucket: s3.stat_object(bucket, name))
        except FileNotFoundError:
            return False
        return True

    def read(self, name: str) -> bytes | None:
        content = io.BytesIO()
        try:
            self.download(name, content)
        except FileNotFoundError:
            return None
        return content.getvalue()

    def write(self, name: str, content: bytes) -> None:
        self._call(lambda s3, bucket: s3.put_object(bucket, name, io.BytesIO(content), len(content)))

    def delete(self, name: str) -> None:
        self._call(lambda s3, bucket: s3.remove_object(bucket, name))
        self._cache.drop(name)

    def file(self, name: str) -> Path:
        if cached := self._cache.get(name):
            return cached
        with self.scratch() as folder:
            with (folder / "object").open("wb") as file:
                self.download(name, file)
            return self._cache.add(name, folder / "object")

    def scratch(self) -> AbstractContextManager[Path]:
        return temporary_folder(self.scratch_root or self._cache.scratch)

    def scratching_in(self, folder: Path) -> "BucketStore":
        return replace(self, scratch_root=folder)

    def put_file(self, name: str, finished: Path) -> None:
        self.upload(name, finished)
        self._cache.add(name, finished)

    def names(self) -> list[str]:
        return self._call(lambda s3, bucket: [item.object_name for item in s3.list_objects(bucket, recursive=True)])

    def upload(self, name: str, path: Path) -> None:
        self._call(lambda s3, bucket: _upload(s3, bucket, name, path))

    def download(self, name: str, file: BinaryIO) -> None:
        def fetch(s3: Minio, bucket: str) -> None:
            file.seek(0)
            file.truncate()
            response = s3.get_object(bucket, name)
            try:
                shutil.copyfileobj(response, file, 2**20)
            finally:
                response.close()
                response.release_conn()

        self._call(fetch)

    @property
    def _cache(self) -> FileCache:
        return FileCache(self.settings.home / "cache", int(self.settings.cache_gib * 2**30))

    def _call(self, request: Callable[[Minio, str], Result]) -> Result:
        retrying = Retrying(
            retry=retry_if_exception_type(StoreUnreachableError),
            stop=stop_never if self.patient else stop_after_attempt(2),
            wait=wait_exponential(0.1, max=3),
            reraise=True,
        )
        return retrying.wraps(self._call_once)(request)

    def _call_once(self, request: Callable[[Minio, str], Result]) -> Result:
        try:
            return request(_client(self.settings), self.settings.s3_bucket)
        except S3Error as error:
            if error.code == "NoSuchKey":
                raise FileNotFoundError(f"{error.object_name} is not in the store") from None
            if _passes(error.response.status) or error.code in _CUT_OFF:
                raise StoreUnreachableError(f"the store cannot serve ({error.code})") from None
            raise PermissionError(f"the store refuses ({error.code})") from None
        except InvalidResponseError as error:
            if not _passes(status := error._code):
                raise PermissionError(f"the store, or a proxy before it, refuses (status {status})") from None
            raise StoreUnreachableError("the store is unreachable") from error
        except (urllib3.exceptions.HTTPError, ServerError) as error:
            if any(isinstance(cause, SSLCertVerificationError) for cause in error.args):
                raise PermissionError(
                    "the store's TLS certificate is not trusted; name its authority in SSL_CERT_FILE"
                ) from error
            raise StoreUnreachableError("the store is unreachable") from error


def _passes(status: int) -> bool:
    """Whether waiting may mend an answer with this status."""
    return status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


def _upload(s3: Minio, bucket: str, name: str, path: Path) -> None:
    """To a signed address if one request can hold it, since the client would copy and hash each part first."""
    size = path.stat().st_size
    if size <= _MAX_SINGLE_UPLOAD:
        with path.open("rb") as file:
            address = s3.presigned_put_object(bucket, name)
            if _connections().request("PUT", address, body=file, headers={"Content-Length": str(size)}).status == 200:
                return
    # This also words any refusal. With parallel uploads the client would read the whole file ahead into memory.
    s3.fput_object(bucket, name, str(path), num_parallel_uploads=1)


@cache
def _connections() -> urllib3.PoolManager:
    return urllib3.PoolManager(maxsize=16, retries=False, timeout=urllib3.Timeout(connect=3, read=30), blocksize=2**20)


@cache
def _client(settings: LabSettings) -> Minio:
    url, secret = settings.s3_url, settings.s3_secret_key
    if url is None or secret is None:
        raise InputError("set LFBENCH_S3_URL, LFBENCH_S3_ACCESS_KEY and LFBENCH_S3_SECRET_KEY")
    return Minio(
        f"{url.host}:{url.port}",
        access_key=settings.s3_access_key,
        secret_key=secret.get_secret_value(),
        secure=url.scheme == "https",
        region=settings.s3_region,
        http_client=_connections(),
    )
