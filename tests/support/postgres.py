"""A fresh database on the server that GATEPOST_TEST_POSTGRES names."""

import os
import uuid
from contextlib import contextmanager

import psycopg

SERVER = os.environ.get("GATEPOST_TEST_POSTGRES")


@contextmanager
def fresh_database():
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{SERVER}/postgres", autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
    try:
        yield f"{SERVER}/{name}"
    finally:
        with psycopg.connect(f"{SERVER}/postgres", autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
