import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

if "PYTEST_XDIST_WORKER" in os.environ:
    # Workers already fill the cores; BLAS threads on top of them only wait for each other.
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = "1"  # For libraries that load later, and for subprocesses.


@pytest.fixture(scope="session")
def real_data():
    """The folder of other people's files, which the project may not redistribute."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data files are not beside the checkout")
    return folder
