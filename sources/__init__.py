"""Publishers' replies and users' files become tidy series.

Every config load imports `registry`, and with it each source. So those modules reach pandas, httpx
and the other slow libraries through `late`.
"""
