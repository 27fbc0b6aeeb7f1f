import pytest

from engine.data.samples import delimited


@pytest.fixture
def save(tmp_path):
    """Write bytes, text or CSV rows to a path below the test's folder."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = delimited(content) if isinstance(content, list) else content
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
