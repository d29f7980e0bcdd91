"""A file that cannot be written costs one line, and leaves everything as it was."""

import errno
import gc
import signal
import subprocess
import sys

import pandas as pd
import pytest
from matplotlib.figure import Figure

from chemclass.io.writing import export, save_figure

FRAME = pd.DataFrame({"a": range(300)})


def save(path):
    if path.suffix in (".pdf", ".png"):
        save_figure(Figure((1, 1)), path)
    else:
        export(FRAME, path)


@pytest.mark.parametrize("name", ["out.csv", "out.pdf"])
def test_a_protected_file_is_kept(write, name):
    path = write(name, "old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=f"{name}: it is write-protected"):
        save(path)
    assert path.read_text() == "old"


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "room"), [("a.csv", 5), ("a.pdf", 99), ("a.xlsx", 3000), ("a.xlsx", 9)]
)
def test_no_room_names_the_file(write, name, room):
    resource = pytest.importorskip("resource")
    path, limits = write(name, "old"), resource.getrlimit(resource.RLIMIT_FSIZE)
    save(path.with_stem("warm"))  # Imports and font caches must not meet the limit.
    path.with_stem("warm").unlink()
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(OSError, match=name) as caught:
            save(path)
        found = caught.value.errno, caught.value.filename
        del caught
        gc.collect()  # A writer that was left open fails again as it is collected.
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert found == (errno.EFBIG, str(path))
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_terminated_run_leaves_no_hidden_file(tmp_path):
    code = (
        "import signal, sys; from chemclass.io.writing import atomic_path\n"
        "with atomic_path(sys.argv[1]): signal.raise_signal(signal.SIGTERM)"
    )
    run = subprocess.run([sys.executable, "-c", code, tmp_path / "out.csv"], check=False)
    assert (run.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])
