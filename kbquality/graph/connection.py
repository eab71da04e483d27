"""A Bolt connection that runs the queries of cypher/ and turns the driver's failures into sentences."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import neo4j
import pandas as pd
from neo4j import exceptions

from kbquality.errors import KbqError, NoAnswerError
from kbquality.graph.queries import named
from kbquality.graph.values import plain

OLDEST_SERVER = (5, 26)
_ADDRESS = re.compile(
    r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?(\?.*)?", re.IGNORECASE
)

# The driver logs each failure that we report ourselves.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Login:
    uri: str
    user: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    database: str | None = None


def check_address(uri: str) -> None:
    if "@" in uri:
        raise KbqError("Leave the login out of the Neo4j address. Set NEO4J_USERNAME and NEO4J_PASSWORD.")
    if not _ADDRESS.fullmatch(uri):
        raise KbqError(f"{uri} is not a Neo4j address. One looks like bolt://localhost:7687.")


class Transaction:
    def __init__(self, inner: neo4j.Transaction) -> None:
        self._inner = inner

    def run(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        query = named(name)
        return self.run_text(query.text, query.defaults | parameters)

    def run_text(self, cypher: str, parameters: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        return [dict(record) for record in self._inner.run(cypher, parameters)]


class Graph:
    def __init__(self, login: Login) -> None:
        self.login = login
        auth = None if login.password is None else (login.user, login.password)
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                login.uri, auth=auth, notifications_min_severity="OFF", telemetry_disabled=True
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._driver.close()

    def check_version(self) -> None:
        with self._explained():
            agent = self._driver.get_server_info().agent
        version = agent.partition("/")[2]
        if tuple(int(part) for part in version.partition("-")[0].split(".")[:2]) < OLDEST_SERVER:
            raise KbqError(f"The server at {self.login.uri} is {agent}. kbq needs Neo4j 5.26 or later.")

    def last_commit(self) -> str:
        """A text that changes whenever the graph does."""
        with self._session(write=False) as session:
            session.run("RETURN 1").consume()
            return " ".join(sorted(session.last_bookmarks().raw_values))

    def rows(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a named query that only reads."""
        with self.transaction(write=False) as transaction:
            return transaction.run(name, **parameters)

    def table(self, name: str, /, **parameters: Any) -> pd.DataFrame:
        """Run a named query that only reads."""
        query = named(name)
        return self.run(query.text, query.defaults | parameters)

    def write(self, name: str, /, **parameters: Any) -> list[dict[str, Any]]:
        with self.transaction(write=True) as transaction:
            return transaction.run(name, **parameters)

    def run(self, cypher: str, parameters: dict[str, Any], write: bool = False) -> pd.DataFrame:
        """Run any Cypher. Nodes and relationships come back as dicts, times as datetimes."""
        with self._session(write) as session:
            result = session.run(cypher, parameters)
            rows = [[plain(value) for value in record] for record in result]
            table = pd.DataFrame(rows, columns=list(result.keys()), dtype=object)
        return table.infer_objects() if table.notna().all(axis=None) else table.convert_dtypes()

    @contextmanager
    def transaction(self, write: bool) -> Iterator[Transaction]:
        with self._session(write) as session, session.begin_transaction() as transaction:
            yield Transaction(transaction)

    @contextmanager
    def _session(self, write: bool) -> Iterator[neo4j.Session]:
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with (
            self._explained(),
            self._driver.session(
                database=self.login.database, default_access_mode=mode, fetch_size=-1
            ) as session,
        ):
            yield session

    @contextmanager
    def _explained(self) -> Iterator[None]:
        uri = self.login.uri
        try:
            yield
        except exceptions.AuthError as error:
            raise KbqError(
                f"Neo4j at {uri} refused the login. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.ConfigurationError as error:
            raise KbqError(f"Neo4j's driver cannot use {uri}: {error}") from error
        except exceptions.Neo4jError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise KbqError("This query changes the graph. Pass --write to allow that.") from error
            if isinstance(error, exceptions.TransientError):
                raise NoAnswerError(f"Neo4j says: {error.message}") from error
            raise KbqError(f"Neo4j says: {error.message}") from error
        except exceptions.BrokenRecordError as error:
            raise KbqError("Python cannot hold a value of the result. Wrap it in toString().") from error
        except OverflowError as error:
            raise KbqError(
                "A parameter is too large for Neo4j's 64-bit integers. Pass it as text."
            ) from error
        except (exceptions.DriverError, ConnectionError) as error:
            raise NoAnswerError(
                f"Neo4j at {uri} does not answer.",
                "Run the command again: kbq restarts the store's own server, but one given by --uri you must "
                "start yourself.",
            ) from error
