"""API keys: issued at random, kept as hashes, and checked on every request."""

import asyncio
import hashlib
import secrets

from cachetools import TTLCache
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from lfbench.api.keys import Key, KeyRequest, NewKey
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import KeyRow

LAB_KEY = KeyRequest(name="lab", role="lab", max_open=100)


class Keyring:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._recent: TTLCache[str, Key] = TTLCache(10_000, ttl=1)
        self._asking = asyncio.Lock()
        """So that the requests which arrive while an answer is being fetched share it."""

    def issue(self, request: KeyRequest) -> NewKey:
        return self.admit(request, f"lfb_{secrets.token_urlsafe(32)}")

    def admit(self, request: KeyRequest, secret: str) -> NewKey:
        row = KeyRow(**request.model_dump(), digest=secret_digest(secret))
        with self._database.writing() as session:
            session.add(row)
        return NewKey(**as_key(row).model_dump(), secret=secret)

    def has_lab_key(self) -> bool:
        with self._database.reading() as session:
            return session.scalar(select(KeyRow.id).filter_by(role="lab", revoked_at=None).limit(1)) is not None

    async def holder(self, secret: str) -> Key | None:
        """Answers are kept for a second, so that polling does not cost a query each time."""
        digest = secret_digest(secret)
        if key := self._recent.get(digest):
            return key
        async with self._asking:
            recent = self._recent
            if key := recent.get(digest) or await run_in_threadpool(self._look_up, digest):
                recent.setdefault(digest, key)
            return key

    def forget(self) -> None:
        """Call after revoking. A look-up that is under way fills the old cache, which nothing reads again."""
        self._recent = TTLCache(self._recent.maxsize, self._recent.ttl)

    def _look_up(self, digest: str) -> Key | None:
        with self._database.reading() as session:
            row = session.scalar(select(KeyRow).filter_by(digest=digest, revoked_at=None))
            return as_key(row) if row else None


def as_key(row: KeyRow) -> Key:
    return Key.model_validate(row, from_attributes=True)


def secret_digest(secret: str) -> str:
    """A key has 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
