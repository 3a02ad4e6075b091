from qa_engine.graph.records import Node
from qa_engine.query.lookup import GraphNames


def test_only_a_repositorys_ownership_rule_is_kept_from_being_found_by_name(tenant):
    rule = {"name": "Imports", "kind": "rule", "pattern": "imports"}
    tenant.apply([Node("lint", ("Project",), rule), Node("owners", ("Project",), rule | {"repository": "acme/shop"})])
    assert [found.node.id for found in GraphNames(tenant).by_key(["imports"], [])["imports"]] == ["lint"]
