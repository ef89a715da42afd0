"""A Markdown table that prints each row as it is measured."""

from dataclasses import dataclass, field


@dataclass
class Table:
    rows: list[dict[str, str | float]] = field(default_factory=list)
    conclusion: str = ""

    def add(self, row: dict[str, str | float]) -> None:
        if not self.rows:
            print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
        cells = [f"{value:.4g}" if isinstance(value, float) else str(value) for value in row.values()]
        print(f"| {' | '.join(cells)} |", flush=True)
        self.rows.append(row)

    def total(self, column: str) -> float:
        return sum(float(row[column]) for row in self.rows)
