"""Starting one of memrato's own modules in the background, to outlive its caller."""

import os
import sys


def start(module: str, *arguments: str) -> None:
    command = [sys.executable, "-m", module, *arguments]
    # Away from the repository, whose `json.py` could stand in for the real one.
    folder = os.path.dirname(sys.executable)
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONPATH"
    }
    if sys.platform == "win32":
        import subprocess  # Too slow to import in a hook, where there is a choice.

        nowhere = subprocess.DEVNULL
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            creationflags=flags,
        )
    else:
        # A client kills a slow hook's whole process tree. The command is not in that
        # tree, because it is started by a child that exits at once.
        child = os.fork()
        if child == 0:
            try:
                os.setsid()
                os.chdir(folder)
                for stream in (0, 1, 2):
                    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
                os.posix_spawn(sys.executable, command, environment)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
