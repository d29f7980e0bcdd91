"""Names that spell a spectral axis are told from names that only count."""

import numpy as np
import pytest

from chemclass.axis import axis_among, spectral
from chemclass.plots.variable_axis import VariableAxis


@pytest.mark.parametrize(
    "form",
    [
        *("{}", "X{}", "x{}", "nm_{}", "nm.{}", "wl-{}", "Abs {}", "{}cm-1", "{} nm"),
        *("cm-1_{}", "X{}cm.1", "band_{}_refl"),
    ],
)
@pytest.mark.parametrize(
    "positions",
    [[500, 502, 504], [290, 291, 292, 293], [938.85, 942.35, 945.9], [927, 920, 914, 908]],
)
def test_an_axis_is_read_under_any_common_text(form, positions):
    names = [form.format(position) for position in positions]
    assert spectral(names).positions.tolist() == positions
    assert axis_among(["age", *names, "day 2"]) == dict(enumerate(positions, 1))
    assert VariableAxis.of(names, len(names)).positions.tolist() == positions


@pytest.mark.parametrize(
    "names",
    [
        [f"v{j}" for j in range(1, 400)],
        [f"V{j}" for j in range(2, 400)],
        [f"variable {j}" for j in range(1, 9)],
        [str(j) for j in range(300)],
        ["C14", "C16", "C18", "C20"],
        ["PCB101", "PCB118", "PCB138", "PCB153", "PCB180"],
        [f"OTU_{j}" for j in np.random.default_rng(0).permutation(900)[:50]],
        [f"OTU_{j}" for j in np.sort(np.random.default_rng(0).permutation(900)[:50])],
        ["X500", "X502", "Y504"],
        ["X500", "X500", "X500"],
    ],
)
def test_names_that_count_are_no_axis(names):
    assert spectral(names) is None


def test_an_axis_may_have_gaps_and_cross_zero():
    shifts = np.r_[-3:3:0.25, 7:9:0.25]
    assert spectral([f"{shift} ppm" for shift in shifts]).positions.tolist() == shifts.tolist()
    assert spectral([f"X{j}" for j in [*range(900, 920, 2), *range(1500, 1520, 2)]]) is not None


def test_a_unit_before_the_number_titles_the_plot():
    assert VariableAxis.of(["nm_900", "nm_902", "nm_904"], 3).title == "Variable (nm)"
