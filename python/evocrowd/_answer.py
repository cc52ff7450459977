"""What a command prints."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ._extras import data_frame
from ._pages import framed


class Answer(Mapping[str, Any]):
    """What a call found. It prints as the command's text, and is a mapping with the keys of its `--json`.

    A key is also an attribute, which gives a list of rows as a DataFrame: `answer["cells"]` is a list of dicts, and
    `answer.cells` a table. If the call wrote a report, a notebook shows that.
    """

    def __init__(self, said: tuple[str, str], page: Path | None = None) -> None:
        self._json: dict[str, Any] = json.loads(said[0])
        self._text = said[1]
        page = page or self._json.get("report")
        self._page = Path(page).absolute() if page else None

    def __getitem__(self, key: str) -> Any:
        return self._json[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._json)

    def __len__(self) -> int:
        return len(self._json)

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_"):
            raise AttributeError(key)
        if key not in self._json:
            raise AttributeError(f"the answer has no `{key}`\n  help: it has {', '.join(self._json)}")
        value = self._json[key]
        is_table = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
        return data_frame(value) if is_table else value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._json]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str | None:
        return framed(self._page) if self._page else None
