"""chemclass parity: do the structs in a MATLAB file come out the same here?"""

from argparse import Namespace
from typing import Any

from chemclass.cli.output import print_blocks, print_json, worded
from chemclass.cli.spelling import spelt
from chemclass.toolbox import Comparison, parity


def run(arguments: Namespace) -> int:
    options = {"x": arguments.x, "y": arguments.y, "assign": arguments.assign}
    records, blocks, problems = [], [], []
    for name in arguments.files:
        error = None
        try:
            result = parity(name, **options)
            summary = result.summary()
            blocks.append(worded(summary))
            if not result.passed and not result.differences:
                error = f"nothing in {name} could be checked."
        except (OSError, ValueError) as cause:
            result = Comparison(())
            reason = spelt(cause)
            error = reason if name in reason else f"{name}: {reason.rstrip('.')}."
        records.append(_record(name, result, error))
        problems += [error] if error else []
    outcomes = [record["outcome"] for record in records]
    if arguments.json:
        print_json({"passed": set(outcomes) == {"passed"}, "files": records})
    elif blocks:
        overview = "\n".join(f"{record['outcome']:<8}  {record['file']}" for record in records)
        print_blocks(*blocks, overview if len(records) > 1 else "")
    if problems:
        raise ValueError(" ".join(problems))
    return int("failed" in outcomes)


def _record(name: str, result: Comparison, error: str | None) -> dict[str, Any]:
    return {
        "file": name,
        "outcome": "unusable" if error else "passed" if result.passed else "failed",
        "error": error,
        "sources": result.sources,
        "fields": [field._asdict() for field in result.fields],
    }
