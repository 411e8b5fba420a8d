"""FRED's API over a table of spells, with its clipping, paging and limits."""

from dataclasses import dataclass, field

import httpx

OPEN = "9999-12-31"


def refusal(message, status=400):
    return httpx.Response(status, text=f'<error code="{status}" message="{message}"/>')


@dataclass
class FredStandIn:
    spells: list
    """Each is (period, first day, last day, value)."""
    today: str = "2025-06-10"
    page_size: int = 100_000
    alfred_fault: httpx.Response | None = None
    requests: list = field(default_factory=list)

    def __call__(self, request):
        self.requests.append(request)
        query = request.url.params
        days = sorted({spell[1] for spell in self.spells})
        if request.url.path.endswith("vintagedates"):
            rows = [f"<vintage_date>{day}</vintage_date>" for day in days]
            return self.alfred_fault or self._page("vintage_dates", rows, query)
        start, end = query.get("realtime_start", self.today), query.get("realtime_end", self.today)
        if self.today < end < OPEN:
            return refusal("Variable realtime_end can not be after today's date")
        if len({start, end, *(day for day in days if start <= day <= end)}) > 2000:
            return refusal("This exceeds the maximum number of vintage dates")
        rows = [
            f'<observation realtime_start="{max(first, start)}" realtime_end="{min(last, end)}" '
            f'date="{period}" value="{value}"/>'
            for period, first, last, value in sorted(self.spells)
            if first <= end and last >= start
        ]
        return self._page("observations", rows, query)

    def _page(self, tag, rows, query):
        offset = int(query.get("offset", 0))
        page = "".join(rows[offset : offset + self.page_size])
        about = f'realtime_start="{self.today}" count="{len(rows)}" offset="{offset}"'
        return httpx.Response(200, text=f"<{tag} {about}>{page}</{tag}>")
