"""Files that a browser has sent, kept in a folder of their own under the names that users know."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import IO, Any

from chemclass.errors import Argument, InputError, Message
from chemclass.study.data import Data, Source

#: The most that one upload may hold.
MAX_BYTES, MAX_FILES = 1_000_000_000, 20_000
LIMIT = f"up to {MAX_BYTES / 1e9:g} GB and {MAX_FILES:,} files at a time"
TOO_MUCH = f"This is too much: the page takes {LIMIT}. Start with: chemclass gui FILE"


class Uploads:
    """Each upload has a numbered subfolder, so a later file never replaces an earlier one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._batches: dict[str, tuple[str, ...]] = {}
        # Either slash may stand between the parts, and a Python literal doubles a backslash.
        slash = r"[\\/]+"
        place = slash.join(map(re.escape, re.split(slash, str(folder))))
        self._prefix = re.compile(rf"{place}{slash}\d+{slash}")

    def store(self, files: Iterable[tuple[str, IO[bytes]]]) -> str:
        """Keep named files, where a name may have folders before it, and give the batch's key."""
        key = str(len(self._batches))
        self._batches[key], tops = (), {}
        for name, content in files:
            parts = _harmless(name)
            target = self.folder.joinpath(key, *parts)
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("xb") as file:
                    shutil.copyfileobj(content, file)
            except OSError as error:
                raise InputError(f"Cannot keep {name}: {error.strerror}.") from None
            tops[parts[0]] = str(self.folder / key / parts[0])
        self._batches[key] = tuple(tops.values())
        return key

    def batch(self, key: str) -> tuple[str, ...]:
        """Give the paths of an upload's files, or of its folder."""
        if not self._batches.get(key):
            raise InputError("No file arrived. Choose it again.")
        return self._batches[key]

    def apart(
        self, paths: tuple[str, ...], others: tuple[str, ...], folder: str
    ) -> tuple[str, ...]:
        """Move files into a `folder` if one of `others` has their name, so a script tells both."""
        if set(self.plain(others)).isdisjoint(self.plain(paths)):
            return paths
        place = Path(paths[0]).parent / f"{folder} files"
        place.mkdir()
        return tuple(str(Path(path).rename(place / Path(path).name)) for path in paths)

    def plain(self, value: Any) -> Any:
        """Give a text, message, source or data with each uploaded file under its own name."""
        if isinstance(value, Message):
            return Message(*self.plain(value.parts))
        if isinstance(value, Argument):
            return value._replace(value=self.plain(value.value))
        if isinstance(value, str):
            return self._prefix.sub("", value)
        if isinstance(value, Data):
            return value._replace(notes=self.plain(value.notes), setup=self.plain(value.setup))
        if isinstance(value, Source):
            own = {f.name: self.plain(getattr(value, f.name)) for f in fields(value)}
            return replace(value, **own)
        return type(value)(map(self.plain, value)) if type(value) in (list, tuple) else value


def _harmless(name: str) -> list[str]:
    """Split a name into parts that cannot lead out of a folder, on any system."""
    parts = [re.sub(r'[\x00-\x1f:*?"<>|]', "_", part) for part in re.split(r"[\\/]", name)]
    return [part for part in parts if part.strip(". ")] or ["file"]
