"""Readying a lab's database before its gateway starts, so that no gateway has to print a key into a log."""

import logging
import time

from pydantic import SecretStr, field_validator
from sqlalchemy.exc import OperationalError
from tenacity import Retrying, before_sleep_log, retry_if_exception_type, stop_after_delay, wait_exponential

from lfbench.errors import InputError
from lfbench_gateway.database.connection import Database
from lfbench_gateway.keyring import LAB_KEY, Keyring
from lfbench_gateway.settings import GatewaySettings

_KEY_LENGTH = 47
_PATIENCE_SECONDS = 120


class MigrationSettings(GatewaySettings):
    lab_key: SecretStr | None = None

    @field_validator("lab_key")
    @classmethod
    def _is_long(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not (key.get_secret_value().startswith("lfb_") and len(key) >= _KEY_LENGTH):
            raise ValueError("it must be lfb_ and at least 43 random characters, as deploy/make_secrets.py makes it")
        return key


def reach(settings: GatewaySettings) -> Database:
    """The database, once it answers: it may be starting beside us."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    database = Database(settings.database)
    retrying = Retrying(
        retry=retry_if_exception_type(OperationalError),
        stop=stop_after_delay(_PATIENCE_SECONDS),
        wait=wait_exponential(0.2, max=10),
        before_sleep=before_sleep_log(logging.getLogger(__name__), logging.WARNING),
        reraise=True,
    )
    try:
        retrying(database.engine.connect).close()
    except OperationalError as error:
        raise InputError(f"cannot open the database; check LFBENCH_DATABASE_URL ({error.orig})") from error
    return database


def prepare(database: Database, first_key: SecretStr | None) -> None:
    """`first_key` counts only in a lab that has no lab key, so once it is revoked it stays so."""
    database.migrate()
    keyring = Keyring(database)
    if first_key and not keyring.has_lab_key():
        keyring.admit(LAB_KEY, first_key.get_secret_value())


def wait_until_prepared(database: Database) -> None:
    while not (database.is_migrated() and Keyring(database).has_lab_key()):
        time.sleep(1)
