"""Opening the database, bringing it up to date, and transactions on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session, sessionmaker

from lfbench.errors import InputError

_WRITE_LOCK = 0x6C66
_WRITER_SECONDS = 15


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self.version = 0
        """Rises with every write of this process."""
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        self._writer = Lock()

    def reading(self) -> Session:
        return self._sessions()

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Writers take turns, so what one has read still holds when it commits: a quota, say, or a name being free."""
        if not self._writer.acquire(timeout=_WRITER_SECONDS):
            raise TimeoutError("the gateway is held up")
        try:
            with self._sessions.begin() as session:
                if self.engine.name == "postgresql":
                    # During an upgrade two gateways overlap.
                    session.execute(text(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"))
                yield session
            self.version += 1
        finally:
            self._writer.release()

    def migrate(self) -> None:
        with self.writing() as session:
            try:
                command.upgrade(migration_config(session), "head")
            except CommandError as error:
                raise InputError(f"the database is from a later version of lfbench; upgrade ({error})") from error

    def is_migrated(self) -> bool:
        with self.reading() as session:
            latest = ScriptDirectory.from_config(migration_config(session)).get_current_head()
            return MigrationContext.configure(session.connection()).get_current_revision() == latest


def migration_config(session: Session) -> Config:
    config = Config(attributes={"connection": session.connection()})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _engine(url: str) -> Engine:
    try:
        backend = make_url(url).get_backend_name()
    except (ArgumentError, ValueError):
        backend = ""
    if backend in ("postgres", "postgresql"):
        address = make_url(url).set(drivername="postgresql+psycopg")
        return create_engine(address, pool_pre_ping=True, max_overflow=40, connect_args={"connect_timeout": 5})
    if backend != "sqlite":
        raise InputError("LFBENCH_DATABASE_URL must be like postgresql://user:password@host/name or sqlite:///path")
    engine = create_engine(url, max_overflow=40, connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        # Left to itself, Python's driver would run reads and schema changes outside the transaction.
        connection.isolation_level = None
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine
