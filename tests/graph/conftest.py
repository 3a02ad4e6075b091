import io
import json
import socket
import subprocess
import time

import falkordb_bin
import pytest
import redis

from qa_engine.graph.database import Database
from qa_engine.graph.files.export import export_graph


class Lines:
    """Builds the lines of graph files."""

    @staticmethod
    def node(id, label="Person", **properties):
        labels = [label] if isinstance(label, str) else label
        return {"type": "node", "id": id, "labels": labels, "properties": {"name": id.title(), **properties}}

    @staticmethod
    def edge(start, label, end, **properties):
        ends = {"start": {"id": start}, "end": {"id": end}}
        return {"type": "relationship", "label": label, **ends, "properties": properties}


@pytest.fixture
def line():
    return Lines


@pytest.fixture
def small(line):
    return [
        line.node("ada", aliases=["aobi"], location="Lagos"),
        line.node("kafka", "Topic"),
        line.node("stream", "Decision", status="accepted", date="2024-03-01"),
        line.node("ledger", "Project"),
        line.edge("stream", "MADE_BY", "ada"),
        line.edge("stream", "ABOUT", "kafka"),
        line.edge("ada", "OWNS", "ledger"),
    ]


@pytest.fixture
def graph_file(tmp_path):
    def write(lines, name="graph.jsonl"):
        texts = [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in lines]
        (tmp_path / name).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def exported():
    def export(tenant):
        stream = io.BytesIO()
        export_graph(tenant, stream)
        return stream.getvalue()

    return export


@pytest.fixture
def own_database(tmp_path):
    """An embedded server that the test may stop or kill."""
    database = Database(home=tmp_path / "home")
    yield database
    database.stop()


class Server:
    """FalkorDB on loopback, as an operator would run it."""

    def __init__(self, folder, options, module, client):
        folder.mkdir()
        self.folder, self.port, bus_port = folder, *_free_ports(2)
        self.bus_port = bus_port
        self.url = f"redis://127.0.0.1:{self.port}"
        options = [str(option).format(port=self.port, bus_port=bus_port) for option in options]
        (folder / "redis.conf").touch()  # A Sentinel needs one to write to.
        self._command = [falkordb_bin.get_redis_server(), "redis.conf", *options]
        self._command += ["--bind", "127.0.0.1", "--port", str(self.port)]
        if module is not None:
            self._command += ["--loadmodule", falkordb_bin.get_falkordb_module(), *map(str, module)]
        self.client = redis.Redis("127.0.0.1", self.port, decode_responses=True, protocol=2, retry=None, **client)
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command, cwd=self.folder, stdout=subprocess.DEVNULL)

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()


def _free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [listening.getsockname()[1] for listening in sockets]
    for listening in sockets:
        listening.close()
    return ports


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "it did not happen in time"
            time.sleep(0.02)

    return wait


@pytest.fixture
def start_server(tmp_path, eventually):
    servers = []

    def start(*options, module=(), **client):
        servers.append(server := Server(tmp_path / f"server{len(servers)}", options, module, client))
        eventually(lambda: server.answers() or server.process.poll() is not None)
        assert server.process.poll() is None, "the server did not start"
        return server

    yield start
    for server in servers:
        server.kill()
        server.client.close()
