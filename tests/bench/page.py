#!/usr/bin/python3
"""Measures the HTML report of a large job: page.py PROGRAM COMMAND."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crowd import write_crowd
from merge import RUNS

RANKS, MAX_MEGABYTES, MAX_SECONDS = 2000, 5, 2
RULES = ["* * * * count,track,profile by=peer,site", "* * * tagged.send delay time=1ms when=9"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", "8", "--mca", "pml",
          "cm", "--mca", "mtl", "ofi", "--mca", "mtl_ofi_provider_include", "tcp;ofi_rxm",
          "--mca", "btl", "self"]


def draw(page: Path) -> float:
    """Seconds for all of it: to start a browser, draw the page, save a picture and end."""
    with tempfile.TemporaryDirectory() as profile:
        start = time.monotonic()
        subprocess.run(["chromium", "--headless", "--disable-gpu", "--no-first-run",
                        "--disable-background-networking", "--disable-component-update",
                        *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={profile}",
                        "--window-size=1200,1600", f"--screenshot={profile}/page.png",
                        page.as_uri()], stderr=subprocess.DEVNULL, timeout=60, check=True)
        return time.monotonic() - start


def main(program: str, command: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        rules = [word for rule in RULES for word in ("-e", rule)]
        subprocess.run([command, "run", "-q", "-o", str(top / "real"), *rules, "--", *MPIRUN,
                        program, "5"], timeout=120, check=True)
        write_crowd(Path(command), top / "real", top / "large", [n % 8 for n in range(RANKS)])
        start = time.monotonic()
        html = subprocess.check_output([command, "report", "--format", "html", top / "large"])
        written = time.monotonic() - start
        (top / "page.html").write_bytes(html)
        (top / "empty.html").touch()
        drawn, empty = (min(draw(top / f"{page}.html") for _ in range(RUNS))
                        for page in ["page", "empty"])
    print(f"{RANKS} ranks: {len(html) / 1e6:.1f} MB, written in {written:.1f} s, "
          f"drawn in {drawn:.1f} s, of which an empty page takes {empty:.1f} s")
    return int(len(html) > MAX_MEGABYTES * 1e6 or drawn > MAX_SECONDS)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
