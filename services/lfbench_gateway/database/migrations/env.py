"""Alembic's entry point. `Database.migrate` hands it an open connection."""

from alembic import context

from lfbench_gateway.database.study_tables import StudyRow

context.configure(connection=context.config.attributes["connection"], target_metadata=StudyRow.metadata)
context.run_migrations()
