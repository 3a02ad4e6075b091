from qa_engine.graph.records import Node
from qa_engine.query.statements import Statements


def test_what_is_consulted_is_read_once_for_each_answer_and_not_shown(tenant):
    count, schema = "MATCH (n:Person) RETURN count(n)", tenant.info().schema
    statements = Statements(tenant, schema)
    assert statements.consult(count) == [[0]]
    tenant.apply([Node("ada", ("Person",), {"name": "Ada"})])
    assert statements.consult(count) == [[0]]
    assert statements.texts == []
    assert Statements(tenant, schema).consult(count) == [[1]]
