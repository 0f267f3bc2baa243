"""A contact sheet as one HTML file, written a row at a time. It is whole enough to open at any point."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TextIO

from memeveil.service.service import Verdict

FOLDER = Path(__file__).parent
CLOSING = "</tbody></table></body></html>\n"


@dataclass(frozen=True)
class Report:
    path: Path
    file: TextIO
    categories: list[str]

    @classmethod
    @contextmanager
    def writing(cls, path: Path, categories: list[str]) -> Iterator["Report"]:
        with path.open("w", encoding="utf-8", errors="replace") as file:
            file.write(opening(categories))
            yield cls(path.absolute(), file, categories)
            file.write(CLOSING)

    def is_at(self, path: Path) -> bool:
        return path.name == self.path.name and os.path.realpath(path) == os.path.realpath(self.path)

    def add(self, path: Path, verdict: Verdict) -> None:
        self.file.write(row(str(path), verdict, self.categories))

    def add_error(self, path: Path, cause: str) -> None:
        self.file.write(error_row(str(path), cause, self.categories))


def opening(categories: list[str]) -> str:
    style, script = ((FOLDER / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    policy = f"default-src 'none'; img-src data:; style-src {_allowed(style)}; script-src {_allowed(script)}"
    headings = "".join(
        f'<th scope="col"><button>{escape(name.capitalize())}</button></th>'
        for name in ["result", "score", *categories, "file", "caption"]
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>memeveil report</title><style>{style}</style><script type="module">{script}</script></head>
<body><header><h1>memeveil report</h1><p id="summary"></p>
<label><input type="checkbox" id="only"> Flagged only</label>
<label><input type="checkbox" id="sharp"> Unblur all</label></header>
<table><thead><tr><th scope="col">Image</th>{headings}</tr></thead><tbody>
"""


def row(name: str, verdict: Verdict, categories: list[str]) -> str:
    decision, picture = verdict.decision, base64.b64encode(verdict.evidence.thumbnail).decode()
    image = f'<img alt="" loading="lazy" src="data:image/jpeg;base64,{picture}">'
    numbers = [f"{score:.2f}" for score in (decision.score, *(verdict.scores[name] for name in categories))]
    cells = [decision.category or "fine", *numbers, name, verdict.evidence.caption]
    return _row("flagged" if decision.flagged else "fine", f'<button title="Unblur">{image}</button>', cells)


def error_row(name: str, cause: str, categories: list[str]) -> str:
    return _row("unchecked", "", ["not checked", *[""] * (1 + len(categories)), name, cause])


def _row(kind: str, image: str, cells: list[str]) -> str:
    return (
        f'<tr class="{kind}"><td>{image}</td>{"".join(f"<td>{escape(cell)}</td>" for cell in cells)}</tr>\n'
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
