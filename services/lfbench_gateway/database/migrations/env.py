"""Alembic's entry point. `Database.migrate` hands it an open connection."""

from alembic import context

from lfbench_gateway.database.tables import Table

context.configure(connection=context.config.attributes["connection"], target_metadata=Table.metadata)
context.run_migrations()
