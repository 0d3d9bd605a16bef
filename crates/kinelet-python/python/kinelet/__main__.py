"""The `kinelet` command."""

import signal
import sys

from ._native import _command


def main() -> int:
    """Runs the command line, and gives its exit status."""
    # Python's handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _command(["kinelet", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
