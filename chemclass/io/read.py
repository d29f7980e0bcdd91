"""`read_data`: samples, classes and replicates from any source."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chemclass.axis import spectrum_blocks
from chemclass.errors import Argument, InputError, Message
from chemclass.io.classes import read_classes
from chemclass.io.dataset import Dataset, Layout, copied_rows, duplicated_rows, stacked, tally
from chemclass.io.labels import codes, spellings, typed
from chemclass.io.matching import Match, default_names, match_variables
from chemclass.io.roles import Roles, suspicion
from chemclass.io.sources import FilePath, Opened, Paths, Request, open_source
from chemclass.io.spectra import NoSpectrumError, Progress
from chemclass.io.table import Name, Names, Table, distinct_names
from chemclass.io.wording import counted, listed, quoted
from chemclass.replicates import evident_groups
from chemclass.validation.separators import outcome_columns

_TURN = Message(" If the samples are in columns, give ", Argument("samples_in", "columns"), ".")
# Fewer rows than this can be close by chance, and fewer values are a property, such as the site.
_FEWEST_SUBJECTS = 10
_OUTCOME = "the outcome itself, as it separates the classes and is named like them"


def read_data(
    path: Paths,
    y: Name | None = None,
    x: Names | None = None,
    groups: Name | None = None,
    *,
    id: Name | None = None,
    metadata: FilePath | int | None = None,
    names: str | None = None,
    sheet: Name | None = None,
    ignore: Names | None = (),
    exclude_class: Names | None = (),
    unlabelled: str | None = None,
    samples_in: str | None = None,
    header: bool | None = None,
    allow_missing: bool = False,
    like: Dataset | None = None,
    variables: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Dataset:
    """Read samples from a table, a MATLAB file, instrument files or a folder of spectra.

    A column is given by its name, whatever its case, outer spaces or trailing colon, or else by
    its position from 1. In a .mat file, names are those of variables, of struct fields
    (``data.X``) or of a table's columns.

    Parameters
    ----------
    path : path or list of paths
        A CSV, TSV, text, Excel or .mat file, told apart by its ending. Or spectra: instrument
        files, text files with an axis and its values, or folders of them. Their subfolders give
        the column ``folder``.
    y : str or int, optional
        The classes. By default none, unless `metadata` has one column beside the names, or the
        file is a PLS_Toolbox DataSet.
    x : str, int or list, optional
        The variables: names, comma lists and ``FIRST:LAST`` ranges, or a MATLAB matrix. By
        default all numeric columns; one that could be an id or a coding of the class is an error.
    groups : str or int, optional
        Marks the rows that must stay in one fold. By default these are the rows that share id
        and class, or else those whose names and values show them to be replicates or pairs;
        ``"none"`` turns that off.
    id : str or int, optional
        The sample names. By default a column that is clearly one.
    metadata : path, str or int, optional
        A second file, or another sheet, whose columns can serve as `y`, `id` and `groups`, and
        never enter X. It is joined by sample name or, where there are no names, by position.
    names : str, optional
        A pattern such as ``"{oil}_{sample}_{replicate}"``, which splits the names of samples or
        files into such columns. ``{oil:l}`` takes only letters, and ``{sample:d}`` only digits.
    sheet : str or int, optional
        The Excel sheet. By default the first visible one that has the column `y`.
    ignore : str, int or list, optional
        Columns to leave out, given like `x`.
    exclude_class : str, int or list, optional
        Classes whose samples are left out; ``""`` stands for samples without a class.
    unlabelled : str, optional
        A label for the samples without a class, such as blanks. By default they are an error.
    samples_in : {"rows", "columns"}, optional
        By default decided by where the name `y`, or the samples' names, stand.
    header : bool, optional
        Whether the table starts with names. By default decided from the cells.
    allow_missing : bool, default False
        Give NaN for a missing value, not an error.
    like : Dataset, optional
        The training set, when reading its test set. Variables and labels are matched to it.
    variables : list of str, optional
        The training variables, when reading new samples for a saved model.
    progress : callable, optional
        Called with the number of files read and their total, in place of the progress bar that a
        terminal shows for a large folder.

    Returns
    -------
    Dataset
        With `X` of shape (n_samples, n_variables), `y`, `groups`, `ids`, `variables` and `notes`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from chemclass import read_data
    >>> path = pathlib.Path(tempfile.mkdtemp(), "oils.csv")
    >>> _ = path.write_text("Oil;Origin;Acid;Wax\\na;Crete;0,3;91\\nb;Puglia;0,5;78\\n")
    >>> data = read_data(path, y="origin")
    >>> data.X.tolist(), data.y.tolist(), data.ids.tolist()
    ([[0.3, 91.0], [0.5, 78.0]], ['Crete', 'Puglia'], ['a', 'b'])
    """
    data = read_samples(Request(**locals()))
    notes = []
    if like is None and variables is None and (count := duplicated_rows(data.X)):
        notes.append(f"Duplicated rows: {count} of {len(data.X)} repeat an earlier row exactly.")
    if like and (count := copied_rows(data.X, like.X)):
        notes.append(
            f"Copied rows: {count} of {len(data.X)} test rows are copies of training rows."
        )
    return replace(data, notes=(*data.notes, *map(Message, notes)))


def read_samples(request: Request) -> Dataset:
    """Read as `read_data` does, but leave it to an analysis to count the rows that are copies."""
    try:
        opened = open_source(request)
    except NoSpectrumError:
        # The training variables give several tables the same columns.
        if not request.training or len(request.paths) == 1:
            raise
        return stacked([read_samples(replace(request, path=path)) for path in request.paths])
    # A test file is read with the training file's options, and may lack what only training needs.
    training, strict = request.training, request.training is None
    table, given, inherited = _locate(opened.table, opened.roles, request.like)
    if table.classes is not None and request.variables is None:
        given.setdefault("y", table.classes)
    ignored = table.select(request.ignore, "ignore", required=strict)
    notes = list(table.notes)
    rows, labels = read_classes(replace(opened, table=table), given.get("y"), request, notes)
    notes += opened.undescribed
    own_names = [] if table.sample_names is None else [table.sample_names]
    taken = {*given.values(), *ignored, *table.descriptive, *own_names}
    roles = Roles(table, rows, None if labels is None else codes(labels.tolist()), taken)

    (columns, regridding, how), reasons = _variables(roles, opened, training, inherited)
    notes += [f"{table.source}: {how}"] if how else []
    advice = _gap_advice(table, strict)
    # Without classes or names to go by, nothing confirms that the samples are the rows.
    unguided = strict and not (given or request.samples_in or table.matrix or table.descriptive)
    try:
        X = table.values(rows, columns, advice, allow_missing=request.allow_missing)
    except InputError as error:
        repeats = table.named and 2 * len(set(table.names)) < len(table.names)
        raise InputError(
            error.said, _TURN if unguided or (repeats and not table.transposed) else ""
        ) from None
    if unguided and table.named and not table.names[0]:
        notes.append(Message(f"{table.source}: its rows were taken as the samples.", _TURN))
    X = regridding.apply(X) if regridding else X
    if strict and not table.files:
        notes += _doubts(roles, columns, given.get("y"), X, opened.settled)
    if count := int(np.isnan(X).sum()) if request.allow_missing else 0:
        notes.append(f"Missing values: {count} of {X.size}.")

    unused = sorted(set(roles.free).difference(columns))
    id_column = given.get("id", table.sample_names)
    id_column = roles.sample_id(unused) if id_column is None else id_column
    ids = np.arange(1, len(table.rows) + 1).astype(str)
    if id_column is not None:
        texts = np.array(table.text(id_column))
        ids = np.where(texts == "", ids, texts)
    groups = inferred = None
    if "groups" in given:
        cells = table.filled(rows, given["groups"], "group", "Fill it in.")
        spelt = spellings(cells)
        groups = typed([spelt[cell] for cell in cells])
    elif not request.ungrouped and labels is not None:
        spare = [j for j in (*unused, *table.descriptive) if j not in (*given.values(), *ignored)]
        # Names of measurements never repeat, but a part of them or a column beside them may.
        other = roles.sample_id(spare) if table.descriptive and "id" not in given else None
        groups = _replicates(roles, [other, id_column], notes if strict else [])
        if groups is None and strict:
            groups = inferred = _related(roles, X, id_column, spare, notes)

    reasons |= dict.fromkeys(ignored, "ignored")
    left_out = {
        j: reasons.get(j, "not asked for" if strict else "not a training variable")
        for j in sorted({*unused, *ignored} - {id_column, *given.values()})
        if not (regridding and roles.has_number[j] and j not in ignored)
    }
    about = {*table.descriptive, *given.values(), *reasons.keys() - set(ignored)}
    about |= {j for j in left_out if roles.has_text[j]}
    variables = distinct_names(map(table.title, columns))
    return Dataset(
        X=X,
        y=labels,
        groups=groups,
        ids=ids[rows],
        variables=training or (variables if table.named else default_names(len(columns))),
        named=table.named,
        notes=tuple(map(Message, notes)),
        summary=_summary(table, X, labels, id_column, left_out),
        layout=None if table.matrix else Layout(table.names, given.get("y"), id_column, columns),
        columns={table.title(j): np.array(table.text(j))[rows] for j in sorted(about)},
        joined_by_position=table.by_position,
        groups_inferred=inferred is not None,
    )


def _gap_advice(table: Table, training: bool) -> Message:
    way_out = Message(f"leave the {table.noun} out with ", Argument("ignore"), ", or accept gaps")
    return Message(
        "Fill it in, ",
        way_out if training else "or train",
        " with ",
        Argument("allow_missing", True),
        ". They are filled with the training medians by ",
        Argument("row_treatment", "impute"),
        " or, if below the detection limit, with half the column's least positive value by ",
        Argument("row_treatment", "halfmin"),
        ".",
    )


def _doubts(
    roles: Roles, columns: list[int], y: int | None, X: NDArray[np.float64], settled: bool
) -> list[str]:
    """Stop at variables that could be something else or, if the user chose them, say so."""
    table = roles.table
    notes: list[str] = []
    suspects, summaries = roles.suspects(columns), None
    if y is not None:
        names = [table.names[j] for j in columns]
        outcomes = [columns[k] for k in outcome_columns(X, roles.classes, names, table.names[y])]
        suspects = dict(sorted((dict.fromkeys(outcomes, _OUTCOME) | suspects).items()))
        summaries = roles.summaries(y)
    if settled and table.matrix:
        suspects = dict.fromkeys(roles.off_axis(columns), "no part of the spectra") | suspects
    if not settled and len(blocks := spectrum_blocks([table.names[j] for j in columns])) > 1:
        ends = (":".join(table.names[columns[k]] for k in (b[0], b[-1])) for b in blocks)
        joined = f"{table.source}: the variables are {len(blocks)} blocks, {listed(ends)}."
        notes.append(Message(joined, " Choose with ", Argument("x"), "."))
    if suspects and not settled:
        raise InputError(suspicion(table, suspects), Message(" ", summaries) if summaries else "")
    if summaries:
        raise InputError(summaries)
    if suspects:
        doubts = listed(f"{table.describe(j)} could be {role}" for j, role in suspects.items())
        notes.append(f"Among the variables given, {doubts}.")
    counts = Counter(filter(None, (table.names[j] for j in columns)))
    if repeats := [(name, count) for name, count in counts.items() if count > 1]:
        said = (
            f"{quoted(name)} occurs {'twice' if n == 2 else f'{n} times'}" for name, n in repeats
        )
        notes.append(f"{table.source}: the name {listed(said)}. Repeats are numbered, from (2).")
    return notes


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
    opened: Opened,
    training: list[str] | None,
    inherited: list[int] | None,
) -> tuple[Match, dict[int, str]]:
    """Return the columns of X, and why others are certainly not among them."""
    table, x = roles.table, opened.x
    chosen: Sequence[int] = table.matrix or roles.free
    # Names decide where there are any: a range of the training file may span other columns here.
    by_name = bool(training and table.named and training != default_names(len(training)))
    if x is not None and not by_name:
        chosen = table.select(x, "x", required=training is None) or roles.free
    columns = [j for j in chosen if j not in roles.taken]
    reasons = {}
    if inherited:
        return Match.by_position(inherited), {}
    if training is not None:
        return match_variables(table, training, columns, listed_by_user=x is not None), {}
    if not opened.settled:
        reasons = roles.off_axis(columns) if table.matrix else roles.certain_non_variables()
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
    return Match(columns), reasons


def _replicates(roles: Roles, columns: list[int | None], notes: list[str]) -> NDArray[Any] | None:
    """Group the rows that share their class and one of these columns; the fewest groups win."""
    found = {column: roles.replicates(column) for column in columns if column is not None}
    column = min(found, key=lambda j: found[j].max(), default=None)
    if column is None or (count := int(found[column].max()) + 1) == len(roles.rows):
        return None
    notes.append(
        Message(
            f"Replicates, by {roles.table.describe(column)} and class: {len(roles.rows)} "
            f"measurements of {counted(count, 'sample')}, each kept in one fold. ",
            Argument("groups", "none"),
            " turns this off.",
        )
    )
    return found[column]


def _related(
    roles: Roles, X: NDArray[np.float64], ids: int | None, spare: list[int], notes: list[str]
) -> NDArray[Any] | None:
    """Group the rows that are close and named alike, by the ids or a column such as a subject."""
    table = roles.table
    worded = (j for j in spare if j != ids and (roles.has_text[j] or j in table.descriptive))
    for column in [*([] if ids is None else [ids]), *worded]:
        names = roles.texts(column)
        if len(names if column == ids else set(names)) < _FEWEST_SUBJECTS:
            continue
        if (found := evident_groups(names, X, roles.classes)) is not None:
            groups = codes(found.tolist())
            notes.append(
                Message(
                    f"Rows that belong together, by {table.describe(column)}: {len(X)} rows in "
                    f"{counted(int(groups.max()) + 1, 'group')}. ",
                    "Default folds keep each together. ",
                    Argument("groups", "none"),
                    " turns this off.",
                )
            )
            return groups
    return None


def _summary(
    table: Table,
    X: NDArray[np.float64],
    labels: NDArray[Any] | None,
    id_column: int | None,
    left_out: dict[int, str],
) -> str:
    parts = [tally(X, labels, " (in columns)" if table.transposed else "")]
    if not table.named:
        parts.append("no variable names")
    if id_column is not None:
        from_files = table.files and id_column == table.sample_names
        parts.append(f"ids from {'the file names' if from_files else table.describe(id_column)}")
    if left_out:
        parts.append(
            f"left out: {listed(f'{table.title(j)} ({why})' for j, why in left_out.items())}"
        )
    return f"{table.source}: {'; '.join(parts)}"
