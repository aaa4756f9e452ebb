"""Every statistic, in plain Python. docs/statistics.md defines them."""

from typing import Any

Figures = dict[str, Any]
"""What a statistic gives. It is stored as JSON, and `report --json` prints it."""
