"""Finding Chromium for the tests. Run as a script, it installs one where apt allows that."""

import os
import shutil
import subprocess
import sys

NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
MISSING = (
    "The viewer's tests need Chromium or Chrome, and none was found. Install one (on Debian: "
    "sudo apt-get install chromium), or set WARGYM_CHROMIUM to its path."
)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    chosen = os.environ.get("WARGYM_CHROMIUM")
    return next(filter(None, map(shutil.which, [chosen] if chosen else NAMES)), None)


def main():
    may_install = shutil.which("apt-get") and os.geteuid() == 0
    if not find_chromium() and may_install and not os.environ.get("WARGYM_CHROMIUM"):
        print("Installing Chromium for the viewer's tests.", flush=True)
        quietly = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        for words in (["update"], ["install", "--yes", *packages]):
            subprocess.run(["apt-get", "-qq", *words], env=quietly, stdout=subprocess.DEVNULL)
    if not find_chromium():
        sys.exit(MISSING)


if __name__ == "__main__":
    main()
