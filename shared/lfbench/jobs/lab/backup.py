"""A bucket's objects as one tar stream, which passes through `exec` wherever the bucket is."""

import shutil
import tarfile
from contextlib import suppress
from typing import BinaryIO, cast

from lfbench.errors import InputError
from lfbench.jobs.lab.bucket_store import BucketStore
from lfbench.jobs.store import FORMAT

_LAST = "format"
"""A tar that is cut between two members looks whole, but lacks this one."""


def dump(store: BucketStore, destination: BinaryIO) -> int:
    """Returns the count of objects. One that is freed meanwhile is left out."""
    names = sorted(store.names(), key=lambda name: name == _LAST)
    if _LAST not in names:
        raise InputError(f"the bucket {store.settings.s3_bucket} is not a store; check the LFBENCH_S3_* settings")
    count = 0
    with tarfile.open(fileobj=destination, mode="w|") as archive, store.scratch() as folder:
        for name in names:
            with (folder / "object").open("w+b") as file, suppress(FileNotFoundError):
                store.download(name, file)
                member = tarfile.TarInfo(name)
                member.size = file.tell()
                file.seek(0)
                archive.addfile(member, file)
                count += 1
    return count


def load(source: BinaryIO, store: BucketStore) -> int:
    """Returns the count of objects. Doing it again after a fault is harmless."""
    try:
        with tarfile.open(fileobj=source, mode="r|*") as archive, store.scratch() as folder:
            for count, member in enumerate(filter(tarfile.TarInfo.isfile, archive), 1):
                content = cast(BinaryIO, archive.extractfile(member))
                if member.name == _LAST:
                    if content.read() != FORMAT:
                        raise InputError("the backup is from another version of lfbench; restore it with that one")
                    return count
                with (folder / "object").open("wb") as file:
                    shutil.copyfileobj(content, file)
                store.upload(member.name, folder / "object")
    except tarfile.TarError as error:
        raise InputError(f"the backup is damaged or cut short ({error}); load a whole one") from error
    raise InputError("the backup is cut short, or is not from `lfbench store dump`; load a whole one")
