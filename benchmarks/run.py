"""Prints the rows of docs/speed.md. Usage: python benchmarks/run.py [NAME...]"""

import sys

import goals
import growth

BENCHMARKS = {each.__name__: each for each in (*goals.BENCHMARKS, *growth.BENCHMARKS)}

if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
    raise SystemExit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}")
print("| Work | Time | Against | Ratio | Goal |\n|---|--:|--:|--:|---|")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
