"""The assignment problem, where each row has a few columns to choose from.

SciPy's sparse solver visits every column for each conflict. This one visits only those that the conflict reaches.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping


def cheapest_assignment(costs: Mapping[int, Mapping[int, int]]) -> dict[int, int]:
    """A column for each row, none used twice, at the least total cost. Each row needs one that no other has."""
    columns: dict[int, int] = {}
    rows: dict[int, int] = {}
    prices: dict[int, int] = defaultdict(int)
    for first in sorted(costs):
        # Dijkstra's search for the cheapest chain of rows that each give way, ending at a free column.
        queue: list[tuple[int, bool, int, int]] = []
        reached: dict[int, tuple[int, int]] = {}
        row, spent = first, 0
        while True:
            for column, cost in costs[row].items():
                if column not in reached:
                    heapq.heappush(queue, (spent + cost + prices[column], column in rows, column, row))
            while (nearest := heapq.heappop(queue))[2] in reached:
                pass
            distance, is_taken, column, row = nearest
            reached[column] = distance, row
            if not is_taken:
                break
            row = rows[column]
            spent = distance - costs[row][column] - prices[column]
        for each, (own, _) in reached.items():
            prices[each] += distance - own
        freed: int | None = column
        while freed is not None:
            rows[freed] = row = reached[freed][1]
            columns[row], freed = freed, columns.get(row)
    return columns
