"""`read_data`: samples, classes and replicates from a table or a MATLAB file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.errors import Argument, InputError, Message
from chemclass.io.dataset import Dataset, Layout, copied_rows, duplicated_rows
from chemclass.io.labels import codes, is_integer, label_key, spellings, typed
from chemclass.io.layout import read_table
from chemclass.io.matching import default_names, match_variables
from chemclass.io.roles import Roles, suspicion
from chemclass.io.table import Name, Names, Table, as_names, distinct_names
from chemclass.io.wording import counted, listed, quoted


def read_data(
    path: str | PathLike[str],
    y: Name | None = None,
    x: Names | None = None,
    groups: Name | None = None,
    *,
    id: Name | None = None,
    sheet: Name | None = None,
    ignore: Names | None = (),
    exclude_class: Names | None = (),
    samples_in: str | None = None,
    header: bool | None = None,
    allow_missing: bool = False,
    like: Dataset | None = None,
    variables: Sequence[str] | None = None,
) -> Dataset:
    """Read samples from a CSV, TSV, text, Excel or MATLAB file.

    A column is given by its name, whatever its case, outer spaces or trailing colon, or else by
    its position from 1. In a .mat file, names are those of variables, of struct fields
    (``data.X``) or of a table's columns.

    Parameters
    ----------
    path : path
        The file. Its ending tells Excel and MATLAB files from text.
    y : str or int, optional
        The classes.
    x : str, int or list, optional
        The variables: names, comma lists and ``FIRST:LAST`` ranges, or a MATLAB matrix. By
        default all numeric columns; one that could be an id or a coding of the class is an error.
    groups : str or int, optional
        Marks the rows that must stay in one fold. By default these are the rows that share id
        and class; ``"none"`` turns that off.
    id : str or int, optional
        The sample names. By default a column that is clearly one.
    sheet : str or int, optional
        The Excel sheet. By default the first that has the column `y`.
    ignore : str, int or list, optional
        Columns to leave out, given like `x`.
    exclude_class : str, int or list, optional
        Classes whose samples are left out; ``""`` stands for samples without a class.
    samples_in : {"rows", "columns"}, optional
        By default decided by where the name `y` stands.
    header : bool, optional
        Whether the table starts with names. By default decided from the cells.
    allow_missing : bool, default False
        Give NaN for a missing value, not an error.
    like : Dataset, optional
        The training set, when reading its test set. Variables and labels are matched to it.
    variables : list of str, optional
        The training variables, when reading new samples for a saved model.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> path = getfixture("tmp_path") / "oils.csv"
    >>> _ = path.write_text("Oil;Origin;Acid;Wax\\na;Crete;0,3;91\\nb;Puglia;0,5;78\\n")
    >>> data = read_data(path, y="origin")
    >>> data.X.tolist(), data.y.tolist(), data.ids.tolist()
    ([[0.3, 91.0], [0.5, 78.0]], ['Crete', 'Puglia'], ['a', 'b'])
    """
    path = Path(path)
    if samples_in not in (None, "rows", "columns"):
        raise InputError(Argument("samples_in"), f" is 'rows' or 'columns', not {samples_in!r}.")
    if not isinstance(like, Dataset | None):
        raise TypeError(f"like= takes the training Dataset, not {type(like).__name__}.")
    if like is not None and variables is not None:
        raise InputError("Give ", Argument("like"), " or ", Argument("variables"), ", not both.")
    x = as_names(x) or None
    ungrouped = str(groups).lower() == "none" and groups is not None
    names = {"y": y, "id": id, "groups": None if ungrouped else groups}
    for argument, name in names.items():
        if not isinstance(name, str | int | np.integer | None):
            raise TypeError(f"{argument}= takes the name or position of one column, not {name!r}.")
    training = as_names(like.variables if like else variables) or None
    settled = x is not None
    if path.suffix.lower() == ".mat":
        from chemclass.io.mattable import read_mat_table

        if sheet is not None:
            raise InputError(f"{path} is not an Excel file: leave out ", Argument("sheet"), ".")
        width = None if training is None else len(training)
        table, x, names = read_mat_table(path, x, names, samples_in, width)
        settled = x is not None or (settled and table.matrix is not None)
    else:
        table = read_table(
            path,
            label=y,
            variables=training or (),
            sheet=sheet,
            samples_in=samples_in,
            header=header,
        )
    # A test file is read with the training file's options, and may lack what only training needs.
    strict = training is None
    table, given, inherited = _locate(table, names, like)
    ignored = table.select(ignore, "ignore", required=strict)
    taken = {*given.values(), *ignored}
    notes = list(table.notes)
    rows, labels = _classes(table, given.get("y"), exclude_class, like, strict, notes)
    roles = Roles(table, rows, None if labels is None else codes(labels.tolist()), taken)

    columns, reasons = _variables(roles, x, training, inherited, notes)
    way_out = (
        Message(f"leave the {table.noun} out with ", Argument("ignore"), ", ") if strict else ""
    )
    X = table.values(
        rows,
        columns,
        allow_missing=allow_missing,
        advice=Message(
            "Fill it in, ",
            way_out,
            "or train with ",
            Argument("allow_missing", True),
            ", to have gaps "
            "filled with the training medians. For values below the detection limit, add ",
            Argument("row_treatment", "halfmin"),
            ", which fills them with half the column's least positive value.",
        ),
    )
    if strict and (suspects := roles.suspects(columns)):
        if not settled:
            raise InputError(suspicion(table, suspects))
        doubts = listed(f"{table.describe(j)} could be {role}" for j, role in suspects.items())
        notes.append(f"Among the variables given, {doubts}.")

    unused = sorted(set(roles.free).difference(columns))
    id_column = given["id"] if "id" in given else roles.sample_id(unused)
    ids = np.arange(1, len(table.rows) + 1).astype(str)
    if id_column is not None:
        texts = np.array(table.text(id_column))
        ids = np.where(texts == "", ids, texts)
    group_codes = None
    if "groups" in given:
        cells = table.filled(rows, given["groups"], "group", "Fill it in.")
        spelt = spellings(cells)
        group_codes = typed([spelt[cell] for cell in cells])
    elif id_column is not None and not ungrouped and labels is not None:
        group_codes = _replicates(table, roles, id_column, notes if strict else [])

    reasons |= dict.fromkeys(ignored, "ignored")
    left_out = {
        j: reasons.get(j, "not asked for" if strict else "not a training variable")
        for j in sorted({*unused, *ignored} - {id_column, *given.values()})
    }
    own_names = distinct_names(map(table.title, columns))
    return Dataset(
        X=X,
        y=labels,
        groups=group_codes,
        ids=ids[rows],
        variables=training or (own_names if table.named else default_names(len(columns))),
        named=table.named,
        notes=tuple(map(Message, (*notes, *_copies_and_gaps(X, like, strict)))),
        summary=_summary(table, X, labels, id_column, left_out),
        layout=None if table.matrix else Layout(table.names, given.get("y"), id_column, columns),
    )


def _locate(
    table: Table, names: dict[str, Name | None], like: Dataset | None
) -> tuple[Table, dict[str, int], list[int] | None]:
    """Find the columns of y, id and groups, and the variables if `like` settles them."""
    inherited, layout = None, like.layout if like else None
    if layout and not (table.named or table.matrix) and len(table.names) == len(layout.names):
        renamed = replace(table, names=layout.names)
        if names["y"] is None or renamed.matches(names["y"]) == [layout.y]:
            table, inherited = renamed, layout.variables
    given = {
        role: table.find(name, role)
        for role, name in names.items()
        if name is not None and (like is None or role == "y" or table.matches(name))
    }
    if layout:
        for role, column in (("y", layout.y), ("id", layout.id)):
            if column is not None:
                for found in [column] if inherited else table.called(layout.names[column]):
                    given.setdefault(role, found)
    return table, given, inherited


def _variables(
    roles: Roles,
    x: Names | None,
    training: list[str] | None,
    inherited: list[int] | None,
    notes: list[str],
) -> tuple[list[int], dict[int, str]]:
    """Return the columns of X, and why others are certainly not among them."""
    table = roles.table
    chosen: Sequence[int] = table.matrix or roles.free
    # Names decide where there are any: a range of the training file may span other columns here.
    by_name = bool(training and table.named and training != default_names(len(training)))
    if x is not None and not by_name:
        chosen = table.select(x, "x", required=training is None) or roles.free
    columns = [j for j in chosen if j not in roles.taken]
    reasons = {}
    if inherited:
        columns = inherited
    elif training is not None:
        columns, by_name = match_variables(table, training, columns, listed_by_user=x is not None)
    elif x is None and not table.matrix:
        reasons = roles.certain_non_variables()
        columns = [j for j in columns if j not in reasons]
    if not columns:
        raise InputError(
            f"{table.source} has no numeric {table.noun} to use as a variable. Check its "
            f"separator and ",
            Argument("samples_in"),
            ", or name the variables with ",
            Argument("x"),
            ".",
        )
    if training and not by_name:
        notes.append(
            f"{table.source}: variables were matched to the training variables by position, "
            "for want of names."
        )
    return columns, reasons


def _classes(
    table: Table,
    column: int | None,
    exclude: Names | None,
    like: Dataset | None,
    strict: bool,
    notes: list[str],
) -> tuple[NDArray[np.intp], NDArray[Any] | None]:
    """Return the rows to keep and their labels."""
    rows = np.arange(len(table.rows))
    if column is None:
        if as_names(exclude):
            raise InputError(
                Argument("exclude_class"), " needs the classes: give ", Argument("y"), "."
            )
        return rows, None
    texts = table.text(column)
    known = [] if like is None or like.y is None else [str(c) for c in np.unique(like.y)]
    spelt = spellings(texts, known)
    if excluded := _excluded(table, spelt, exclude, strict):
        rows = np.flatnonzero([spelt[text] not in excluded for text in texts])
        if not rows.size:
            raise InputError(f"{table.source}: ", Argument("exclude_class"), " leaves no samples.")
        notes.append(
            f"{table.source}: left out {counted(len(texts) - rows.size, 'sample')} of class "
            f"{listed(map(quoted, sorted(excluded)))}."
        )
    advice = Message(
        "Fill it in, or leave such samples out with ", Argument("exclude_class", ""), "."
    )
    cells = table.filled(rows, column, "class", advice)
    spelt = spellings(cells, known)
    if merged := [text for text in spelt if spelt[text] != text]:
        readings = listed(f"{quoted(text)} as {quoted(spelt[text])}" for text in merged)
        notes.append(f"{table.source}: read class {readings}.")
    labels = [spelt[cell] for cell in cells]
    if like is None or like.y is None:
        return rows, typed(labels)
    if like.y.dtype.kind not in "iu":
        return rows, np.array(labels)
    if words := sorted(label for label in set(labels) if not is_integer(label)):
        raise InputError(
            f"{table.source}: the training classes are whole numbers, but here is class "
            f"{listed(map(quoted, words))}. Use the same coding, or ",
            Argument("exclude_class"),
            ".",
        )
    return rows, typed(labels)


def _excluded(table: Table, spelt: dict[str, str], exclude: Names | None, strict: bool) -> set[str]:
    classes = sorted(set(spelt.values()))
    keys = set(map(label_key, classes))
    entries = as_names(exclude)
    names = [n for e in entries for n in ([e] if label_key(e) in keys else e.split(","))]
    found = set(spellings(names, classes).values())
    if strict and (unknown := sorted(found.difference(classes, [""]))):
        raise InputError(
            f"{table.source} has no class {quoted(unknown[0])} for ",
            Argument("exclude_class"),
            f". It has: {listed(classes)}.",
        )
    return found.intersection(classes)


def _replicates(table: Table, roles: Roles, column: int, notes: list[str]) -> NDArray[Any] | None:
    groups = roles.replicates(column)
    count = int(groups.max()) + 1
    if count == len(groups):
        return None
    notes.append(
        Message(
            f"Replicates, by {table.describe(column)} and class: "
            f"{len(groups)} measurements of {counted(count, 'sample')}, each kept in one fold. ",
            Argument("groups", "none"),
            " turns this off.",
        )
    )
    return groups


def _copies_and_gaps(X: NDArray[np.float64], like: Dataset | None, strict: bool) -> list[str]:
    notes = []
    if strict and (count := duplicated_rows(X)):
        notes.append(f"Duplicated rows: {count} of {len(X)} repeat an earlier row exactly.")
    if like and (count := copied_rows(X, like.X)):
        notes.append(f"Copied rows: {count} of {len(X)} test rows are copies of training rows.")
    if count := int(np.isnan(X).sum()):
        notes.append(f"Missing values: {count} of {X.size}.")
    return notes


def _summary(
    table: Table,
    X: NDArray[np.float64],
    labels: NDArray[Any] | None,
    id_column: int | None,
    left_out: dict[int, str],
) -> str:
    parts = [
        f"{counted(len(X), 'sample')}{' (in columns)' if table.transposed else ''}, "
        f"{counted(X.shape[1], 'variable')}"
    ]
    if labels is not None:
        classes, sizes = np.unique(labels, return_counts=True)
        shown = listed(f"{label}: {size}" for label, size in zip(classes, sizes, strict=True))
        parts[0] += f", {counted(len(classes), 'class')} ({shown})"
    if not table.named:
        parts.append("no variable names")
    if id_column is not None:
        parts.append(f"ids from {table.describe(id_column)}")
    if left_out:
        parts.append(
            f"left out: {listed(f'{table.title(j)} ({why})' for j, why in left_out.items())}"
        )
    return f"{table.source}: {'; '.join(parts)}"
