"""What a run has sent to one model, what it reused, and why it stopped. All of the run's processes share it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from harness.cache import Store, digest
from harness.errors import ModelUnavailableError


@dataclass
class Account:
    model: str
    queries: int = 0
    ceiling: int | None = None
    reused: dict[str, int] = field(default_factory=dict)  # for each step, the results that an earlier run made
    halted: str | None = None  # a fault of the set-up, after which no figure says anything of the model


_ACCOUNT = TypeAdapter(Account)


class Ledger:
    def __init__(self, scratch: Store, model: str) -> None:
        self._store, self._model = Store(scratch.folder / "ledgers"), model

    def account(self) -> AbstractContextManager[Account]:
        """For changing, under a lock."""
        return self._store.changing(digest(self._model), _ACCOUNT, Account(self._model))

    def read(self) -> Account:
        return self._store.current(digest(self._model), _ACCOUNT, Account(self._model))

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
