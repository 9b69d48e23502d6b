"""Time and peak memory of reading a file, against NumPy and pandas, and of the whole `iterfilter estimate`.

Each run is a new process. "total" includes starting Python and the imports; "read" is the call alone. "exact" says
whether every number came back bit for bit. Peak memory counts the touched pages of a mapped file.

    python -m tests.benchmarks.reading [--quick] [--repeats N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from iterfilter_checks.text.tables import text_table

FILES = [  # n, d, decimals (None: all 17 digits), suffix
    (100, 10, None, ".csv"),
    (10_000, 100, None, ".csv"),
    (100_000, 100, None, ".csv"),
    (300_000, 100, 3, ".csv"),
    (1_000_000, 3, None, ".csv"),
    (100, 50_000, None, ".csv"),
    (100, 10, None, ".npy"),
    (1_000_000, 100, None, ".npy"),
]
OURS = "from iterfilter_checks.files import read_table", "read_table(path).values"
READERS = {
    ".csv": {
        "read_table": OURS,
        "np.loadtxt": ("", "np.loadtxt(path, delimiter=',', skiprows=1)"),
        "pandas.read_csv": ("import pandas", "pandas.read_csv(path).to_numpy()"),
    },
    ".npy": {"read_table": OURS, "np.load": ("", "np.load(path)")},
}
ESTIMATE = (
    "from iterfilter_checks.cli import main",
    "np.array([main(['estimate', path, '--eta', '0.1', '--sigma', str(sigma)])])",
)
# VmHWM, unlike ru_maxrss, does not inherit the parent's peak.
CHILD = """
import sys, time, zlib, numpy as np
{}
path, sigma = sys.argv[1:]
start = time.time()
X = {}
end = time.time()
peak = next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM'))
print(start, end, peak, zlib.crc32(np.ascontiguousarray(X)))
"""


def write(path, n, d, decimals):
    X = np.random.default_rng(0).normal(size=(n, d))
    X[: n // 20] += 10
    X = X if decimals is None else X.round(decimals)
    if path.suffix == ".npy":
        np.save(path, X)
    else:
        with path.open("w") as file:
            print(*(f"x{j}" for j in range(d)), sep=",", file=file)
            file.writelines(",".join(map(repr, row.tolist())) + "\n" for row in X)
    return zlib.crc32(X)


def measure(code, path, sigma):
    launched = time.time()
    words = [sys.executable, "-c", CHILD.format(*code), path, str(sigma)]
    out = subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout
    start, end, peak, checksum = map(float, out.split()[-4:])
    return end - launched, end - start, peak / 1000, checksum


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only files of at most a million numbers")
    parser.add_argument("--repeats", type=int, default=3, help="the fastest is shown")
    args = parser.parse_args()
    for n, d, decimals, suffix in FILES:
        if args.quick and n * d > 10**6:
            continue
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data" + suffix)
            expected = write(path, n, d, decimals)
            rows = [[f"{n:,} × {d:,} {suffix}, {path.stat().st_size / 1e6:.3g} MB", "total s", "read s", "MB", "exact"]]
            for name, code in (READERS[suffix] | {"iterfilter estimate": ESTIMATE}).items():
                runs = [measure(code, path, 1.1 + (d / n) ** 0.5) for _ in range(args.repeats)]
                total, read, peak, checksum = min(runs)
                whole = code is ESTIMATE
                assert not whole or checksum == zlib.crc32(np.array([0])), "the command failed"
                exact = "" if whole else str(checksum == expected)
                rows.append([name, f"{total:.3f}", "" if whole else f"{read:.3f}", f"{peak:.0f}", exact])
            print(text_table(rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
