"""A JupyterHub for one class, on one Linux machine with systemd. docs/hosting.md says how to set it up."""

import os
import sys

c = get_config()  # noqa: F821 (JupyterHub provides it)

# People log in with their accounts on this machine, and only if they are in this group.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"learners"}

# Passwords must not cross a network in the clear, so put an HTTPS proxy in front of this address.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# systemd enforces the limit, which covers a learner's server and kernels together. The default spawner does not.
c.JupyterHub.spawner_class = "systemd"
c.Spawner.mem_limit = "1G"
c.Spawner.environment = {
    "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath]),
    "OPENBLAS_NUM_THREADS": "1",  # Or each learner's NumPy starts a thread for every core.
}

# Each learner gets their own lessons in ~/my-lessons. With -P, a file of theirs cannot stand in for a module.
c.Spawner.cmd = [sys.executable, "-P", "-m", "tensorkit.classroom.hub_start"]
c.Spawner.default_url = "/lab/tree/my-lessons/00-start-here.ipynb"

# A whole class starts in the same minute.
c.Spawner.start_timeout = c.Spawner.http_timeout = 300

c.Spawner.args = [
    # Closing a lesson leaves its kernel running. Stop it after half an hour, to make room for the next lessons.
    "--MappingKernelManager.cull_idle_timeout=1800",
    # A saved lesson keeps its pictures.
    "--ServerApp.jpserver_extensions=tensorkit.course.save_hook=True",
]
