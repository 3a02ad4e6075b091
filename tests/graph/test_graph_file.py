import gzip
import io
import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qa_engine.errors import InputError
from qa_engine.graph.files.graph_file import LONGEST_LINE, GraphFile, encode_record, read_graph_file
from qa_engine.graph.files.loading import load_file
from qa_engine.graph.records import Edge, Node

RECORDS = [Node("zoë", ("Person",), {"name": "Zoë\u2028東京"}), Edge("zoë", "REPORTS_TO", "zoë")]
TEXT = b"".join(map(encode_record, RECORDS)).decode()


def read(data):
    return [record for _, record in GraphFile(io.BufferedReader(io.BytesIO(data)))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "  \n\n"])
def test_encodings_and_line_ends_give_the_same_records(encoding, ending):
    assert read(TEXT.replace("\n", ending).encode(encoding)) == RECORDS
    assert read(TEXT.strip().encode(encoding)) == RECORDS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXT.encode() + '{"type":"node","id":"é"}'.encode("cp1252"), "line 3: it is not valid UTF-8"),
        (TEXT.encode("utf-16")[:-1], "not valid UTF-16"),
        (gzip.compress(TEXT.encode()), "compressed"),
        (b" " * (LONGEST_LINE + 1), "line 1: it is longer"),
    ],
    ids=["cp1252", "cut UTF-16", "gzip", "long"],
)
def test_what_cannot_be_read_says_why(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_a_missing_file_or_a_folder_is_bad_input(tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            list(read_graph_file(path))


def test_damaged_files_load_or_are_refused_and_nothing_else(database, tenant, small, tmp_path):
    dice, path = random.Random(5), tmp_path / "damaged.jsonl"
    original = "\n".join(map(json.dumps, small)).encode()
    pieces = [
        b"null",
        b"[]",
        b"{}",
        b"1e999",
        b"-0",
        b"true",
        b'"',
        b"\\u0000",
        b"\\ud800",
        b"`",
        b"\xff",
        b"\0",
        b"\n",
    ]
    refused = 0
    for _ in range(400):
        at = dice.randrange(len(original))
        path.write_bytes(original[:at] + dice.choice(pieces) + original[at + dice.choice([0, 0, 1, 5]) :])
        try:
            load_file(database, path, tenant=tenant.name)
        except InputError as error:
            assert "line" in str(error)
            refused += 1
    assert 200 < refused < 400


texts = st.text(st.characters(codec="utf-8"), max_size=12) | st.sampled_from(["", " a", "\x01", "x" * 5000, '\\"'])
scalars = st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False, allow_infinity=False) | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner | st.none(), max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)
properties = st.dictionaries(texts | st.sampled_from(["_k", "_exact", "a b", "title", "source"]), values, max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(node_id=texts.filter(lambda text: text and "\0" not in text), name=texts, first=properties, second=properties)
def test_any_id_and_any_json_value_comes_back_exactly(
    database, tenant, exported, tmp_path, node_id, name, first, second
):
    node = Node(node_id, ("Person",), {**first, "name": f"N{name}", "aliases": [name]})
    data = encode_record(node) + encode_record(Edge(node_id, "REPORTS_TO", node_id, second))
    (tmp_path / "odd.jsonl").write_bytes(data)
    try:
        assert load_file(database, tmp_path / "odd.jsonl", tenant=tenant.name).changes.nodes_added == 1
        assert exported(tenant) == data
        assert not load_file(database, tmp_path / "odd.jsonl", tenant=tenant.name).changes
    finally:
        tenant.apply(remove_nodes=[node_id])
