"""The `evocrowd` command."""

import signal
import sys

from . import _core
from ._arguments import COMMAND


def main() -> int:
    """Runs the command line, and returns its exit status."""
    # Python's own handler would only note Ctrl-C for later.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.main(COMMAND, ["evocrowd", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
