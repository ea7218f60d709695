"""The `memrato` program: a hook, or else a command."""

import gc
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting only slows the start.
    gc.set_threshold(100_000)
    # Each branch imports only what it needs. Hooks go around click, which is slow to
    # import and exits 2 on a usage error: that would block the person's prompt.
    if sys.argv[1:2] == ["hook"]:
        from memrato.hooks import entry

        entry.run(sys.argv[2:])
    else:
        gc.disable()  # Until `cli.main` has imported the command.
        from memrato.cli.main import run

        try:
            run(sys.argv[1:])
        finally:
            gc.freeze()  # Spares Python a last collection as it exits.


if __name__ == "__main__":
    main()
