import os
from pathlib import Path

import pytest
from repositories import Repository

if data := os.environ.get("LIMEGATE_DATA_DIR"):
    os.environ["NLTK_DATA"] = str(Path(data, "nltk_data"))  # NLTK reads this once, when it is imported


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIMEGATE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def public_data():
    if not os.environ.get("LIMEGATE_DATA_DIR"):
        pytest.skip("LIMEGATE_DATA_DIR does not name local copies of the public datasets")


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path)
