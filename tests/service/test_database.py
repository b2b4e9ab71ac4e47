import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from lfbench import InputError
from lfbench_gateway.database.connection import Database
from lfbench_gateway.database.tables import Table


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    database = Database(
        f"sqlite:///{tmp_path}/a.db" if is_sqlite else request.getfixturevalue("postgres").new_database()
    )
    database.migrate()
    yield database
    database.engine.dispose()


def test_the_migrations_make_the_tables_and_can_run_again(database):
    database.migrate()
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Table.metadata) == []


def test_a_database_from_a_later_version_is_refused(database):
    with database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="later version"):
        database.migrate()
