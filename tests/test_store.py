import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from harness.cache import Store
from harness.errors import LimegateError

NUMBERS = TypeAdapter(list[int])


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-4], lambda data: data[:14] + b"9" + data[15:]]
)
def test_damaged_entry_is_made_again(tmp_path, damage):
    store = Store(tmp_path)
    store.value("key", NUMBERS, lambda: [1, 2, 3])
    assert store.value("key", NUMBERS, lambda: [0]) == [1, 2, 3]
    (entry,) = tmp_path.glob("*.gz")
    entry.write_bytes(damage(entry.read_bytes()))
    assert store.value("key", NUMBERS, lambda: [4]) == [4]


def test_runs_that_share_a_store_make_an_entry_once(tmp_path):
    made = []

    def make():
        made.append(1)
        return list(range(100_000))

    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(lambda _: Store(tmp_path).value("key", NUMBERS, make), range(4)))) == 4
    assert made == [1]


def test_full_disk_is_a_clear_error_and_leaves_no_part(tmp_path, monkeypatch):
    def full(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(LimegateError, match="No space left"):
        Store(tmp_path).value("key", NUMBERS, lambda: [1])
    assert not list(tmp_path.glob("*.gz*"))
