"""The tables, by job. Each change to them needs a migration. Times are seconds since the epoch."""

import sqlalchemy as sa

metadata = sa.MetaData()
