"""The time from a click until its view is shown in Chromium, on 1,000 × 2,000 spectra."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright
from timing import duration

TARGET = 2.0
QUIET = ["background-networking", "component-update", "sync", "quic"]


def write_spectra(path: Path, n: int = 1000, p: int = 2000) -> None:
    rng, axis = np.random.default_rng(0), np.linspace(1000, 2999, p)
    classes = np.arange(n) % 4
    peaks = np.exp(-(((axis - rng.uniform(1000, 3000, (12, 1))) / 60) ** 2))
    amounts = 1 + 0.1 * rng.normal(size=(4, 12))[classes] + 0.1 * rng.normal(size=(n, 12))
    table = pd.DataFrame(amounts @ peaks + rng.normal(0, 0.005, (n, p)), columns=axis)
    table.insert(0, "Class", np.array(list("ABCD"))[classes])
    table.to_csv(path, index=False, float_format="%.5f")


def walk(page: Page, path: Path) -> None:
    def timed(
        name: str, act: Callable[[], object], is_view: bool = True, busy: str = "false"
    ) -> None:
        start = time.perf_counter()
        act()
        page.locator(f"body:not(.waiting) main[aria-busy={busy}]").wait_for(timeout=0)
        seconds = time.perf_counter() - start
        goal = f"{TARGET:g} s" + " missed" * (seconds > TARGET) if is_view else ""
        print(f"| {name} | {duration(seconds)} | {goal} |", flush=True)

    def views(name: str, row: int) -> None:
        for button in page.locator(f"nav button[id^={name.lower()}-]").all()[1:]:
            timed(f"{name}: {button.inner_text()}", button.click)
            if button.inner_text() in ("PCA scores", "Scores"):
                other = partial(page.select_option, "#sample-name", index=row)
                timed(f"{name}: one sample", other)

    print("| click | time | target |\n|---|---|---|")
    timed("uploading and reading", lambda: page.set_input_files("#open", path), False)
    timed("naming the class", lambda: page.click("#class-0"), False)
    timed("Explore: spectra, with the PCA", lambda: page.click("#page-explore"))
    timed("Explore: adding SNV", lambda: page.select_option("#explore-row_treatment", "snv"))
    views("Explore", 5)
    timed("Model", lambda: page.click("#page-model"))
    timed("the default fit, and its summary", lambda: page.click("#fit"), False)
    views("Results", 6)
    timed("Model, again", lambda: page.click("#page-model"), False)
    timed(
        "choosing permutations", lambda: page.select_option("#model-n_permutations", "4999"), False
    )
    page.click("#fit")
    page.click("#page-results")
    for name, act in {
        "Thresholds": lambda: page.click("#results-thresholds"),
        "another class": lambda: page.select_option("#view-y", index=2),
    }.items():
        timed(f"during a long run: {name}", act, busy="true")
    timed("cancelling", lambda: page.click("#cancel-model"))


def main() -> None:
    command = [sys.executable, "-m", "chemclass", "gui", "--no-browser"]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        write_spectra(path := Path(folder, "spectra.csv"))
        flags = [f"--disable-{name}" for name in QUIET]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                page.goto(server.stdout.readline().split()[-1])
                walk(page, path)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
