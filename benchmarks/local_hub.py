"""A real JupyterHub on 127.0.0.1, from hub/jupyterhub_config.py, and a learner who uses it as JupyterLab would."""

import json
import os
import secrets
import socket
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
import psutil
import requests
import websocket

CONFIGURATION = Path(__file__).resolve().parents[1] / "hub" / "jupyterhub_config.py"
PATIENCE = 600  # Seconds. Thirty servers that start together on two cores are slow.

# The log-in and the spawner need root and real accounts. Nobody can log in here: the benchmark has a token.
OVERRIDES = """
load_subconfig({configuration!r})
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r} + "/{{username}}"
c.Spawner.args.append("--allow-root")
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.services = [{{"name": "benchmark", "api_token": {token!r}}}]
scopes = ["admin:users", "admin:servers", "admin:server_state", "tokens"]
c.JupyterHub.load_roles = [{{"name": "benchmark", "services": ["benchmark"], "scopes": scopes}}]
"""


class Client:
    def __init__(self, address: str, token: str) -> None:
        self.address, self.token = address, token

    def request(self, method: str, path: str, body: object = None) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False  # A proxy has no business with 127.0.0.1.
            headers = {"Authorization": f"token {self.token}"}
            return session.request(method, self.address + path, json=body, headers=headers, timeout=PATIENCE)

    def call(self, method: str, path: str, body: object = None) -> Any:
        response = self.request(method, path, body)
        response.raise_for_status()
        return response.json() if response.content else None


class Hub(Client):
    process: psutil.Popen

    def admit(self, name: str) -> "Learner":
        """Make the account, and start its server."""
        self.call("POST", f"/hub/api/users/{name}")
        token = self.call("POST", f"/hub/api/users/{name}/tokens")["token"]
        self.call("POST", f"/hub/api/users/{name}/server")
        _wait_until(lambda: not self._server(name)["pending"], f"the server of {name}")
        return Learner(f"{self.address}/user/{name}", token, psutil.Process(self._server(name)["state"]["pid"]))

    def _server(self, name: str) -> Any:
        if not (servers := self.call("GET", f"/hub/api/users/{name}")["servers"]):
            raise RuntimeError(f"The server of {name} did not start.")
        return servers[""]

    def is_up(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError("JupyterHub stopped.")
        with suppress(requests.ConnectionError):
            return self.request("GET", "/hub/api/users").ok
        return False


class Learner(Client):
    def __init__(self, address: str, token: str, server: psutil.Process) -> None:
        super().__init__(address, token)
        self.server = server

    @contextmanager
    def lesson(self, path: str) -> Iterator[list[str]]:
        """Open the lesson, run it and save it. Yields what went wrong, while the kernel is still alive."""
        self.request("GET", f"/lab/tree/{path}").raise_for_status()
        notebook = self.call("GET", f"/api/contents/{path}")["content"]
        session = self.call("POST", "/api/sessions", {"path": path, "type": "notebook", "kernel": {"name": "python3"}})
        channels = f"{self.address.replace('http', 'ws', 1)}/api/kernels/{session['kernel']['id']}/channels"
        header = {"Authorization": f"token {self.token}"}
        problems = []
        with closing(websocket.create_connection(channels, PATIENCE, header=header, http_no_proxy=["*"])) as kernel:
            for cell in notebook["cells"]:
                if cell["cell_type"] == "code":
                    problems += [f"{path}, cell {cell['id']}: {problem}" for problem in _run(cell, kernel)]
            self.call("PUT", f"/api/contents/{path}", {"type": "notebook", "content": notebook})
            if "jupyter.widget-view" in self.request("GET", f"/api/contents/{path}").text:
                problems.append(f"{path} was saved with live widgets, so it would reopen without its pictures")
            yield problems
        self.call("DELETE", f"/api/sessions/{session['id']}")


def _run(cell: dict[str, Any], kernel: websocket.WebSocket) -> Iterator[str]:
    if cell["outputs"]:
        yield "it was handed out with its output"
    request = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "session": "benchmark", "version": "5.3"}
    content = {"code": cell["source"], "silent": False, "allow_stdin": False, "stop_on_error": False}
    kernel.send(
        json.dumps({"channel": "shell", "header": request, "parent_header": {}, "metadata": {}, "content": content})
    )
    while True:
        if isinstance(received := kernel.recv(), bytes):  # A widget's buffers.
            continue
        message = json.loads(received)
        state = message["content"].get("execution_state")
        if state in ("restarting", "dead"):
            raise RuntimeError(f"The kernel died in cell {cell['id']}.")
        if message["parent_header"].get("msg_id") != request["msg_id"]:
            continue
        if state == "idle":
            break
        if message["msg_type"] in ("stream", "display_data", "execute_result", "error"):
            cell["outputs"].append(nbformat.v4.output_from_msg(message))
    errors = [f"{output.ename}: {output.evalue}" for output in cell["outputs"] if output.output_type == "error"]
    if "raises-exception" not in cell["metadata"].get("tags", ()):
        yield from errors
    elif not errors:
        yield "it should have raised an error"


@contextmanager
def local_hub(folder: Path) -> Iterator[Hub]:
    """The hub, with its database and every home inside `folder`. Nothing that it starts outlives it."""
    with ExitStack() as sockets:
        ports = [sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(3)]
    hub = Hub(f"http://127.0.0.1:{ports[0]}", secrets.token_hex())
    homes, log = str(folder / "home"), folder / "hub.log"
    overrides = OVERRIDES.format(configuration=str(CONFIGURATION), homes=homes, ports=ports, token=hub.token)
    (folder / "benchmark_config.py").write_text(overrides, encoding="utf-8")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    with log.open("wb") as output:
        command = [sys.executable, "-m", "jupyterhub", "--config", "benchmark_config.py"]
        hub.process = psutil.Popen(command, cwd=folder, env={**os.environ, "PATH": path}, stdout=output, stderr=output)
    try:
        _wait_until(hub.is_up, "JupyterHub")
        yield hub
    except Exception as error:
        error.add_note(f"The hub's log ends:\n{log.read_text(encoding='utf-8', errors='replace')[-4000:]}")
        raise
    finally:
        _stop(hub.process)


def _stop(process: psutil.Popen) -> None:
    if process.poll() is not None:
        return
    family = [process, *process.children(recursive=True)]
    process.terminate()
    with suppress(psutil.TimeoutExpired):
        process.wait(60)
    for straggler in family:
        with suppress(psutil.NoSuchProcess):
            straggler.kill()


def _wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.5)
