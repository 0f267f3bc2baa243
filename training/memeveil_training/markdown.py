"""Tables of figures, and their Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    title: str
    method: str
    columns: list[str]
    rows: list[list[object]]


def markdown_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [columns, ["---"] * len(columns), *rows])


def markdown_page(introduction: str, sections: Sequence[Section]) -> str:
    return "\n".join([introduction, *map(markdown_section, sections)])


def markdown_section(section: Section) -> str:
    return f"## {section.title}\n\n{section.method}\n\n{markdown_table(section.columns, section.rows)}"
