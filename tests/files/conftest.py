import pytest


@pytest.fixture
def save(tmp_path):
    def save(text, name="file.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save
