import pandas as pd
import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or a DataFrame to a file of that name, and give its path."""

    def write(name, content, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(**{"index": False, "lineterminator": "\n"} | options)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
