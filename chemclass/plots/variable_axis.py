"""The horizontal axis of anything with a value per variable: a spectrum's axis, or named bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import numbered, spectral, stretch_starts
from chemclass.plots.style import GUIDE, AxesArray, AxesLike, label_text, panel_axes, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]

MAX_BARS = 50
_NAME_LENGTH = 28


@dataclass(frozen=True, eq=False)
class VariableAxis:
    """Each variable's position and, if they are few and form no scale, the names of their bars.

    >>> axis = VariableAxis.of(["1100 nm", "1102 nm", "1104 nm"], 3)
    >>> axis.positions.tolist(), axis.title
    ([1100.0, 1102.0, 1104.0], 'Variable (nm)')
    """

    positions: Floats
    title: str
    bars: tuple[str, ...] = ()

    @classmethod
    def of(cls, variables: Sequence[Any] | None, count: int) -> Self:
        numbers = np.arange(1.0, count + 1)
        names = [str(name) for name in (range(1, count + 1) if variables is None else variables)]
        if len(names) != count:
            raise ValueError(f"variables has {len(names)} names for {count} variables.")
        axis = numbered(names) if count > 1 else None
        # Plain numbers make a scale in any order, as a selection of wavelengths may have.
        if axis and (not axis.prefix or spectral(names)):
            scale, unit = axis.positions, axis.named_unit
            if len(np.unique(scale)) == count and not np.array_equal(scale, numbers):
                return cls(scale, label_text(f"Variable ({unit})" if unit else "Variable", 50, 1))
        if count > MAX_BARS:
            return cls(numbers, "Variable number")
        title = "Variable number" if all(map(str.isdigit, names)) else ""
        return cls(numbers, title, tuple(map(_one_line, names)))

    @property
    def width(self) -> float:
        """The width of a panel, in inches."""
        return max(5.5, 0.16 * len(self.bars) + 1) if self.bars else 7.0

    @property
    def _upright(self) -> bool:
        return len(self.bars) * (text_width(self.bars) + 0.05) < self.width - 1

    @property
    def depth(self) -> float:
        """The inches that rotated names take below a panel."""
        return 0 if self._upright else 0.85 * text_width(self.bars)

    def panels(self, axes: AxesLike, count: int) -> AxesArray:
        """Give `count` axes: one above the other, or two abreast if there are many."""
        size = self.width, self.depth + (2.1 if count > 1 else 3)
        return panel_axes(axes, count, size, 1 + (count > 5))

    def trace(self, *series: Floats) -> list[Floats]:
        """Give positions and series in order of position, with NaN where a region was cut out."""
        order = np.argsort(self.positions)
        gaps = stretch_starts(self.positions[order])[1:]
        return [np.insert(values[order], gaps, np.nan) for values in (self.positions, *series)]

    def draw(
        self, ax: "Axes", values: Floats, color: str, interval: Sequence[Floats] | None = None
    ) -> None:
        """Draw a value per variable around 0, with its (low, high) interval if there is one."""
        ax.axhline(0, **GUIDE)
        if self.bars:
            ax.bar(self.positions, values, color=color, alpha=1 if interval is None else 0.6)
            if interval is not None:
                ax.vlines(self.positions, interval[0], interval[1], color="black", linewidth=1)
        else:
            ax.plot(*self.trace(values), color=color, linewidth=0.9)
            if interval is not None:
                x, low, high = self.trace(*interval)
                ax.fill_between(x, low, high, color=color, alpha=0.3, lw=0, rasterized=len(x) > 5e3)
        self.label(ax)

    def label(self, ax: "Axes") -> None:
        ax.set_xlabel(self.title)
        if self.bars:
            rotation = 0 if self._upright else 90
            ax.set_xticks(self.positions, self.bars, rotation=rotation, fontsize="small")
            ax.set_xlim(0.3, len(self.bars) + 0.7)
        elif (np.diff(self.positions) < 0).all():
            ax.set_xlim(self.positions[0], self.positions[-1])
        else:
            ax.set_xlim(self.positions.min(), self.positions.max())


def _one_line(name: str) -> str:
    half = _NAME_LENGTH // 2
    short = name if len(name) <= _NAME_LENGTH else f"{name[: half - 1]}…{name[-half:]}"
    return label_text(short, _NAME_LENGTH, 1)


def checked_table(X: Any) -> Floats:
    table = np.asarray(X, dtype=float)
    if table.ndim != 2 or not table.size:
        raise ValueError(f"X has shape {table.shape}: give samples × variables.")
    return table


def column_names(X: Any, count: int) -> list[Any] | None:
    """Give a DataFrame's columns, unless they are only counted."""
    return list(X) if hasattr(X, "columns") and list(X) != list(range(count)) else None
