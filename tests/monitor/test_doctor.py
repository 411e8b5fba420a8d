"""`doctor` checks every series, in as few requests as the publisher allows."""

from contextlib import closing

import pandas as pd

from monitor.service.doctor import examine
from tests.sources.loopback import FredCsvStandIn, LoopbackPublisher


def months_to(last):
    return pd.Series([1.0, 2.0, 3.0], pd.date_range(end=last, periods=3, freq="MS"))


def test_series_share_a_request_and_a_future_row_does_not_hide_a_stale_one(tmp_path):
    today = pd.Timestamp.now().normalize()
    old_with_a_future_row = pd.concat(
        [months_to("2001-01-01"), months_to(today + pd.DateOffset(years=1))]
    )
    values = {"FRESH": months_to(today), "OLD": months_to("2001-01-01")}
    values["AHEAD"] = old_with_a_future_row.asfreq("MS")
    with closing(LoopbackPublisher(FredCsvStandIn(values))) as server:
        entry = f'{{ source = "fred", frequency = "monthly", url = "{server.url}" }}'
        lines = [f"{series} = {entry}" for series in values]
        (tmp_path / "config.toml").write_text("\n".join(["[series]", *lines]))
        findings = examine(tmp_path, None, None, False)
        assert findings[0].good, findings[0].text
        assert len(server.requests) == 1
    fresh, old, ahead = findings[1:4]
    assert (fresh.subject, fresh.good, old.good, ahead.good) == ("FRESH", True, False, False)
    assert old.text == ahead.text == "3 values through Jan 2001; stale"
