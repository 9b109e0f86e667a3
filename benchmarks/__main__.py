"""Run every benchmark, or those named, each in a process of its own. All take about an hour."""

import argparse
import subprocess
import sys

NAMES = (
    "rating", "collecting", "local_generation", "judge_alarm", "calibration", "analysis", "audit",
    "pages", "importing", "operating", "automatic", "canary", "grader", "side_by_side", "crowd",
)  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--potato", help="for rating: the potato command")
    parser.add_argument("--inspect", help="for collecting: the inspect command")
    parser.add_argument("--rscript", help="for analysis: an Rscript with the reference's packages")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    peers = {
        "rating": ("--potato", options.potato),
        "collecting": ("--inspect", options.inspect),
        "analysis": ("--rscript", options.rscript),
    }
    failed = []
    for name in options.names or NAMES:
        peer = peers[name] if name in peers and peers[name][1] else ()
        if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *peer]):
            failed.append(name)
    if failed:
        sys.exit(f"These did not finish: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
