"""What a run has sent to one model, what it reused, and why it stopped. All of the run's processes share it."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from harness.cache import Store
from harness.errors import LimegateError, ModelUnavailableError


@dataclass
class Account:
    model: str
    queries: int = 0
    ceiling: int | None = None
    reused: dict[str, int] = field(default_factory=dict)  # for each step, the results that an earlier run made
    halted: str | None = None  # a fault of the set-up, after which no figure says anything of the model


_ACCOUNT = TypeAdapter(Account)


class Ledger:
    """In SQLite, since every batch is entered, and a locked file costs as much as a small model's batch."""

    def __init__(self, scratch: Store, model: str) -> None:
        self._folder, self._model, self._turn = scratch.folder, model, threading.Lock()
        with self._blaming_the_disk():
            self._database = sqlite3.connect(self._folder / "ledgers", timeout=60, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.executescript(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY;"
                "CREATE TABLE IF NOT EXISTS accounts (model PRIMARY KEY, account)"
            )

    @contextmanager
    def _blaming_the_disk(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise LimegateError(f"Cannot write to {self._folder}: {error}.") from error

    @contextmanager
    def account(self) -> Iterator[Account]:
        """To be changed in place, while no other thread or process can."""
        with self._turn, self._blaming_the_disk(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            row = database.execute("SELECT account FROM accounts WHERE model = ?", [self._model]).fetchone()
            yield (account := _ACCOUNT.validate_json(row[0]) if row else Account(self._model))
            database.execute("REPLACE INTO accounts VALUES (?, ?)", [self._model, _ACCOUNT.dump_json(account)])

    def read(self) -> Account:
        with self.account() as account:
            return account

    def raise_if_halted(self) -> None:
        if cause := self.read().halted:
            raise ModelUnavailableError(cause)

    def spend(self, queries: int) -> None:
        """Counts texts that are about to be sent, or raises because they must not be."""
        with self.account() as account:
            if account.ceiling is not None and account.queries + queries > account.ceiling:
                account.halted = account.halted or (
                    f"The run reached its ceiling of {account.ceiling:,} queries, because so many failed calls "
                    "had to be sent again. Look in the model's log, and for a server check http.requests-per-minute."
                )
            account.queries += 0 if account.halted else queries
        if account.halted:
            raise ModelUnavailableError(account.halted)

    def halt(self, cause: str) -> None:
        """Nothing more is sent. The first cause stands, as later ones follow from it."""
        with self.account() as account:
            account.halted = account.halted or cause
