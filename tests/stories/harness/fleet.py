"""Several gates on one PostgreSQL, as on machines of their own."""

from fixtures import postgres

from .machine import missing_tool


def start_postgres(**options):
    if not postgres.programs():
        missing_tool("PostgreSQL is not installed; scripts/install-clients installs it")
    return postgres.Postgres(**options)
