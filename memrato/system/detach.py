"""Starting one of memrato's own modules in the background, to outlive its caller."""

import os
import sys


def start(module: str, *arguments: str) -> None:
    command = [sys.executable, "-m", module, *arguments]
    # Away from the repository, so that a `json.py` there cannot stand in for the real one.
    folder = os.path.dirname(sys.executable)
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONPATH"
    }
    if sys.platform == "win32":
        import subprocess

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
    elif parent := os.fork():
        os.waitpid(parent, 0)
    else:
        # A client kills a slow hook's whole process tree. This parent exits, so its child is not in it.
        try:
            os.setsid()
            os.chdir(folder)
            for stream in (0, 1, 2):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            os.posix_spawn(sys.executable, command, environment)
        finally:
            os._exit(0)
