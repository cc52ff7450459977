"""The comparison as a Markdown table."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from harness import Row

COLUMNS = ("work", "peer", "ours", "theirs", "ratio (range)", "target", "agreement")
#: The most characters of a failure's message in the table.
LONGEST_REASON = 300


@dataclass(frozen=True)
class Gap:
    """A row module that gave no figures."""

    work: str
    status: str
    reason: str


def is_met(row: Row) -> bool | None:
    return None if row.target is None else row.ratio >= row.target


def figure(number: float) -> str:
    """Three significant digits, or all those before the point."""
    return f"{number:,.0f}" if number >= 99.95 else f"{number:#.3g}"


def cost(costs: Sequence[float], unit: str) -> str:
    median = statistics.median(costs)
    if unit.startswith("MB"):
        return figure(median)
    scales = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, symbol = next((pair for pair in scales if median >= pair[0]), (1e-9, "ns"))
    return f"{figure(median / scale)} {symbol}"


def cells(line: Row | Gap) -> Sequence[str]:
    if isinstance(line, Gap):
        return (line.work, "", "", "", "", f"**{line.status}**", line.reason[:LONGEST_REASON])
    return (
        f"{line.work}, {line.unit}",
        line.peer,
        cost(line.ours, line.unit),
        cost(line.theirs, line.unit),
        f"{figure(line.ratio)} ({figure(min(line.ratios))} to {figure(max(line.ratios))})",
        "" if line.target is None else f"{line.target:g}: {'met' if is_met(line) else '**missed**'}",
        line.agreement,
    )


def markdown(lines: Sequence[Row | Gap]) -> str:
    def text(row: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.replace("|", r"\|").split()) for cell in row) + " |"

    return "\n".join([text(COLUMNS), "|---" * len(COLUMNS) + "|", *(text(cells(line)) for line in lines)])
