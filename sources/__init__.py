"""Publishers' replies and users' files become tidy series.

Every config load imports `registry`, and with it each source. So those modules import pandas, httpx
and the other slow libraries only for type checking, or inside the function that needs them.
"""
