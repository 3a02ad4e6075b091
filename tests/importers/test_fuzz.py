"""Whatever is done to a file, its reader gives claims that the graph accepts, or an InputError."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qa_engine.errors import InputError
from qa_engine.importers.aliases import read_aliases
from qa_engine.importers.claims import Options
from qa_engine.importers.dates import DateReader
from qa_engine.importers.detection import read_sources
from qa_engine.importers.stored import Stored
from qa_engine.importers.structured import json_items, yaml_documents
from qa_engine.importers.sync import plan_sync

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)

ISSUE = {"number": 1, "title": "A", "state": "closed", "url": "https://github.com/a/b/issues/1", "body": "Blocks #2"}
ISSUE |= {"labels": [{"name": "x"}], "assignees": [{"login": "ada"}], "closedAt": "2024-01-02T03:04:05Z", "comments": 1}
MESSAGE = {
    "user": "U1",
    "ts": "1700000000.1",
    "thread_ts": "1700000000.1",
    "text": "<@U1> x",
    "user_profile": {"name": "a"},
}
ENTITY = {"apiVersion": "backstage.io/v1", "kind": "Component", "metadata": {"name": "a", "tags": ["x"]}}
ENTITY |= {"spec": {"owner": "user:b", "dependsOn": ["api:n/c"], "targets": ["*.yaml"]}}
TREES = {
    "issues.json": [ISSUE, {**ISSUE, "number": 2}],
    "dev/2023-11-14.json": [MESSAGE, {**MESSAGE, "ts": "1700000001.2"}],
    "catalog-info.yaml": ENTITY,
    "all.yaml": {**ENTITY, "kind": "Location"},
}
FILES = {name: json.dumps(tree) for name, tree in TREES.items()} | {
    "CODEOWNERS": "* @a/b c@example.com\n[Docs] @d\n/docs/**/*.md\n!x\\ y\n",
    "adr/0002-b.md": "---\ndate: 2024-01-02\ndeciders: A B <a@example.com>, @c\ntags: [x]\n---\n# 2. B\n\n"
    "| Status | Superseded by [1](0001-a.md) |\n|-|-|\n\n## Decision\n\nSupersedes ADR 1\n",
    "jira.csv": "Summary,Issue key,Assignee,Created,Labels,Outward issue link (Blocks)\n"
    '"A, b",A-1,ada,25/Jun/20 1:44 PM,x,A-2\nB,A-2,,,,\n',
    "people.csv": "name,email,manager,team,joined,aliases\nA B,a@example.com,C D,T,31/01/2020,ab\nC D,,,T,,\n",
    "projects.csv": "project;owner;depends on;launch\nP;@a/b;Q;45000\nQ;A B;P;\n",
    "aliases.txt": "A B, a@example.com, @ab, 77\n",
}
PIECES = [
    *(bytes([each]) for each in b"\"',;:\n\r\t\0\xff[]{}<>@#*/\\|&!- 09"),
    b"\\ud800",
    b"\\u0000",
    b"../",
    "²é".encode(),
    b"",
]
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["\ud800", "@", "9" * 30]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "login", "id"]), inner),
    max_leaves=3,
)


def check(tenant, name, data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        if name.startswith("dev/"):
            path = path.parents[1]
            (path / "channels.json").write_text('[{"name": "dev"}]')
        try:
            sources = [read_aliases(path)] if name == "aliases.txt" else read_sources(path, None, Options())
        except InputError as error:
            assert Path(name).name in str(error)
            return
    schema = tenant.info().schema
    plan = plan_sync(Stored(None), sources, schema)
    tenant.apply(plan.nodes, plan.edges, overwrite=True, dry_run=True)
    assert {at for edge in plan.edges for at in (edge.start, edge.end)} <= {node.id for node in plan.nodes}


@pytest.mark.parametrize("name", FILES)
@SEEDED
@given(st.lists(st.tuples(st.integers(0, 500), st.integers(0, 8), st.sampled_from(PIECES)), max_size=4))
def test_damaged_bytes(tenant, name, edits):
    data = FILES[name].encode()
    for place, length, piece in edits:
        at = place % (len(data) + 1)
        data = data[:at] + piece + data[at + length :]
    check(tenant, name, data)


@pytest.mark.parametrize("name", TREES)
@SEEDED
@given(st.data())
def test_values_of_the_wrong_type(tenant, name, data):
    def changed(tree):
        if not isinstance(tree, dict | list) or data.draw(st.integers(0, 5)) == 5:
            return data.draw(JSON_VALUES)
        copy = tree.copy()
        key = data.draw(st.sampled_from(list(tree) if isinstance(tree, dict) else range(len(tree))))
        copy[key] = changed(tree[key])
        return copy

    check(tenant, name, json.dumps(changed(TREES[name])).encode())


@SEEDED
@given(
    st.dates()
    .filter(lambda day: day.year > 1000)
    .map(lambda day: day.replace(year=1970 + day.year % 90, day=min(day.day, 28))),
    st.sampled_from(
        ["%Y-%m-%dT10:00:00.5+02:00", "%d/%b/%y 9:05 PM", "%B %d, %Y", "%a, %d %b %Y 10:00 GMT", "%d.%m.%Y", "%Y%m%d"]
    ),
)
def test_any_day_in_any_clear_spelling(day, spelling):
    text = day.strftime(spelling)
    assert DateReader([text], None).read(text, "here") == day.isoformat()


def test_nesting_and_aliases_have_limits():
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    for text, message in ((laughs, "aliases expand past"), ("[" * 100_000, "nested past"), ("&a [*a]", "no anchor")):
        with pytest.raises(InputError, match=message):
            yaml_documents(text, "a.yaml")
    with pytest.raises(InputError, match="nested past"):
        list(json_items("[" * 100_000, "a.json"))


def test_yaml_merges_and_keeps_text_as_text():
    assert yaml_documents("a: &a {x: no, y: 010}\nb: {<<: *a, y: !!python/name:os.system z}", "a.yaml")[0]["b"] == {
        "x": "no",
        "y": "z",
    }
