"""The totals and means that people add below a matrix in a spreadsheet."""

import re
from collections.abc import Container
from itertools import takewhile

from featurekit.contract.hooks import Table

_SURE = re.compile(r"(grand |overall )?(totals?|sum|mean|average|avg|median)", re.IGNORECASE)
# Without one of the above beside them, these may be someone's name or initials.
_DOUBTFUL = re.compile(r"sd|se|sem|std|stdev|standard deviation|min(imum)?|max(imum)?|n|count", re.IGNORECASE)


def without_summary(table: Table, recorded: Container[str]) -> tuple[Table, list[str]]:
    """The table less its last rows that are named as statistics, and their ids. `recorded` ids are real."""

    def is_named(id: str, *words: re.Pattern[str]) -> bool:
        return id not in recorded and any(one.fullmatch(id.strip(" :.")) for one in words)

    last = list(takewhile(lambda id: is_named(id, _SURE, _DOUBTFUL), reversed(table.ids)))[::-1]
    kept = len(table.ids) - len(last)
    if not kept or not any(is_named(id, _SURE) for id in last):
        return table, []
    metadata = {name: cells[:kept] for name, cells in table.metadata.items()}
    return Table(table.ids[:kept], metadata, table.names, table.values[:kept]), last
