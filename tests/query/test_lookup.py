from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Node
from qa_engine.graph.snapshot import Snapshot
from qa_engine.query.lookup import GraphNames
from qa_engine.query.value_filter import likely_places
from qa_engine.schema import parse_schema

RULE = {"name": "Imports", "kind": "rule", "pattern": "imports"}


def named_imports(tenant):
    return [found.node.id for found in GraphNames(tenant).by_key(["imports"], [])["imports"]]


def test_only_a_repositorys_ownership_rule_is_kept_from_being_found_by_name(tenant):
    tenant.apply([Node("lint", ("Project",), RULE), Node("owners", ("Project",), RULE | {"repository": "acme/shop"})])
    assert named_imports(tenant) == ["lint"]


def test_the_rules_of_another_schema_are_just_nodes(database, tenant):
    rule = Node("lint", ("Rule",), RULE | {"repository": "acme/shop"})
    load_records(database, [rule], tenant=tenant.name, schema=parse_schema("[labels.Rule]"), replace=True)
    assert named_imports(tenant) == ["lint"]


def test_only_the_columns_that_hold_a_value_are_left_to_scan(tenant):
    tenant.apply([Node("ada", ("Person",), {"name": "Ada", "title": " Été ", "location": 7, "bio": "x" * 200})])
    columns = tuple(("(n:Person)", f"n.{key}") for key in ("title", "location", "bio"))
    assert likely_places(tenant, columns, ["winter"]) == {0, 1, 2}
    _, view = Snapshot(tenant), Snapshot(tenant)
    found = [likely_places(view, columns, [spelling]) for spelling in ("été", "7", "winter", "x" * 200)]
    assert found == [{0}, {1}, set(), {0, 1, 2}]
