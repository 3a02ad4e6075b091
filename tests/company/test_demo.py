import json

from qa_engine import Engine
from qa_engine.cli.demo import QUESTIONS
from qa_engine.graph.records import Edge, Node

NOTE = Node("topic:mine", ("Topic",), {"name": "my own topic"})


def test_every_question_that_the_demo_offers_is_answered(qa, database, tenant_name):
    output = qa("demo", "--tenant", tenant_name, check=True).stdout
    assert "synthetic" in output
    engine = Engine(tenant_name, home=database.home)
    for question in QUESTIONS:
        answer = engine.ask(question)
        assert question in output
        assert (answer.status, answer.synthetic) == ("answered", True), question


def test_the_printed_file_is_stable_and_loads_as_synthetic(qa, database, tenant_name):
    printed = qa("demo", "--print", "--seed", "3", check=True).stdout
    assert qa("demo", "--print", "--seed", "3").stdout == printed
    assert json.loads(printed.splitlines()[0])["synthetic"] is True
    qa("load", "-", "--tenant", tenant_name, input=printed, check=True)
    assert database.tenant(tenant_name).info().synthetic


def test_another_demo_replaces_the_first_but_never_what_a_user_added(qa, database, tenant_name):
    qa("demo", "--tenant", tenant_name, "--scale", "2", check=True)
    qa("demo", "--tenant", tenant_name, "--seed", "2", check=True)
    tenant = database.tenant(tenant_name)
    assert tenant.size()[0] == 198

    link = Edge("ticket:atl-1", "ABOUT", NOTE.id)
    tenant.apply(nodes=[NOTE], edges=[link])
    qa("demo", "--tenant", tenant_name, "--seed", "2", check=True)
    refused = qa("demo", "--tenant", tenant_name, "--seed", "3")
    assert (refused.returncode, "data of your own" in refused.stderr) == (2, True)
    assert tenant.size()[0] == 199
    assert tenant.edges([link.key])


def test_a_real_tenant_is_left_alone(qa, tenant):
    tenant.apply(nodes=[NOTE])
    assert qa("demo", "--tenant", tenant.name).returncode == 2
    assert tenant.size() == (1, 0)
    assert not tenant.info().synthetic
