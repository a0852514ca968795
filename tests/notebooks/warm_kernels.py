"""Kernels that start with PyTorch already imported, because importing it takes longer than running a lesson.

One process does the imports, and then forks a kernel for each notebook. It runs no cell itself, so no notebook can
leave anything behind for the next. Forking is safe only on Linux; elsewhere a kernel starts as usual.
"""

import atexit
import contextlib
import functools
import importlib
import json
import os
import signal
import subprocess
import sys

import psutil
from jupyter_client import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

# The first optimizer imports torch._dynamo.
SLOW_IMPORTS = ["torch", "torch._dynamo", "matplotlib.pyplot", "ipykernel.kernelapp", "ipykernel.debugger"]


def serve():
    """Fork a kernel for each line of input, one at a time, and print its process id."""
    # The kernel would choose this, but matplotlib reads it when it is imported.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    for name in SLOW_IMPORTS:
        importlib.import_module(name)
    for request in sys.stdin:
        if kernel := os.fork():
            print(kernel, flush=True)
            os.waitpid(kernel, 0)
        else:
            become_kernel(*json.loads(request))


def become_kernel(arguments, folder, environment):
    from ipykernel.kernelapp import IPKernelApp

    try:
        os.setsid()  # The manager signals a kernel's whole process group.
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)  # Standard input and output are the server's line to the tests.
        os.chdir(folder)
        os.environ.update(environment)
        IPKernelApp.launch_instance(arguments, parent_handle=os.getppid())
    finally:
        os._exit(0)


@functools.cache
def server():
    # -P keeps this folder off the path, where a notebook could import from it.
    command = [sys.executable, "-P", "-Xfrozen_modules=off", __file__]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
    atexit.register(process.wait)
    atexit.register(process.terminate)
    return process


class ForkedProcess:
    """As much of Popen as a provisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, pid):
        self.pid = pid

    def poll(self):
        return None if psutil.pid_exists(self.pid) else 0

    wait = poll  # The provisioner waits only after it has polled.

    def send_signal(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    terminate = kill


class ForkingProvisioner(LocalProvisioner):
    async def launch_kernel(self, cmd, *, cwd, env, **_):
        print(json.dumps([cmd[cmd.index("-f") :], str(cwd), dict(env)]), file=server().stdin, flush=True)
        self.pid = self.pgid = int(server().stdout.readline())
        self.process = ForkedProcess(self.pid)
        return self.connection_info


class WarmKernelManager(AsyncKernelManager):
    async def start_kernel(self, **options):
        if sys.platform == "linux":
            self.provisioner = ForkingProvisioner(kernel_spec=self.kernel_spec, parent=self)
        await super().start_kernel(**options)


if __name__ == "__main__":
    serve()
