"""Time each feature beside its baseline: python -m benchmarks [NAME ...]"""

import sys
import tempfile
from pathlib import Path

from benchmarks import commands, data, fitting, releases, slack_commands
from benchmarks.measure import HEADER

BENCHMARKS = [
    releases.alerts,
    commands.commands,
    commands.imports,
    slack_commands.slack,
    fitting.history,
    fitting.arima,
    releases.large_store,
]

if __name__ == "__main__":
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        sys.exit(f"There is no benchmark {unknown.pop()}. Use any of: {', '.join(by_name)}.")
    print(f"On {'real' if data.REAL.is_dir() else 'simulated'} data.\n\n{HEADER}")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or by_name:
            for row in by_name[name](Path(folder)):
                print(row, flush=True)
