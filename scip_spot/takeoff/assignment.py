"""The assignment problem, by shortest augmenting paths. SciPy's solver takes a tenth of a short run to import."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush


def cheapest_assignment(costs: Mapping[int, Mapping[int, int]]) -> dict[int, int]:
    """Give each row a column of its own, at the least sum of `costs[row][column]`. That must be possible."""
    chosen: dict[int, int] = {}
    holders: dict[int, int] = {}
    prices: dict[int, int] = defaultdict(int)
    for newcomer in costs:
        # Each column that is reached, with what it costs to take it and the row that would.
        reached: dict[int, tuple[int, int]] = {}
        waiting: list[tuple[int, bool, int, int]] = []
        row, spent = newcomer, 0
        while True:
            for column, cost in costs[row].items():
                heappush(waiting, (spent + cost + prices[column], column in holders, column, row))
            while waiting[0][2] in reached:
                heappop(waiting)
            spent, is_held, column, row = heappop(waiting)
            reached[column] = spent, row
            if not is_held:
                break
            row = holders[column]
            spent -= costs[row][column] + prices[column]
        for other, (cost, _) in reached.items():
            prices[other] += spent - cost
        while row != newcomer:
            holders[column] = row
            chosen[row], column = column, chosen[row]
            row = reached[column][1]
        chosen[row], holders[column] = column, row
    return chosen
