"""One budget for a whole question, and turns that keep one tenant's work from holding up another's."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import date

import pytest

from qa_engine.budget import Budget, budgeted, checkpoint, current_budget
from qa_engine.errors import InputError, OverBudgetError
from qa_engine.graph.records import Node
from qa_engine.graph.server.file_locks import taking_turns
from qa_engine.http.lanes import HEAVY_FOR_A_TENANT, Lanes

ENDLESS = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN max(a * b)"


def test_the_time_covers_all_of_a_questions_statements(tenant):
    with pytest.raises(OverBudgetError, match=r"0\.05 s at most"), budgeted(Budget(0.05)):
        while True:
            tenant.read("RETURN 1")
    with pytest.raises(OverBudgetError), budgeted(Budget(0.3)):
        tenant.read(ENDLESS, timeout=600)


def test_starting_the_database_is_not_counted(service_engine, monkeypatch):
    server = service_engine.database.connection.server
    connect = server.connect
    monkeypatch.setattr(server, "connect", lambda seconds: time.sleep(0.3) or connect(seconds))
    service_engine.database.close()
    with budgeted(Budget(0.25)) as budget:
        service_engine.database.ping()
        assert budget.seconds_left() > 0


def test_a_question_that_reads_too_much_is_refused(service_engine):
    with pytest.raises(OverBudgetError, match="more of the graph"), budgeted(Budget(values=3)):
        service_engine.ask("Who is in Payments?", tenant="north")


def test_many_paths_are_counted_and_refused_without_being_fetched(service_engine, monkeypatch):
    monkeypatch.setattr("qa_engine.query.statements.MOST_SCANNED", 0)
    monkeypatch.setattr("qa_engine.query.statements.MOST_NODES_IN_REPLY", 1)
    monkeypatch.setattr("qa_engine.query.large.run", lambda head, finder: finder.find(head.of))
    graph, sent = service_engine.database.tenant("north").graph, []
    monkeypatch.setattr(graph, "read", lambda text, *more, read=graph.read, **_: sent.append(text) or read(text, *more))
    with pytest.raises(OverBudgetError, match="more of the graph"):
        service_engine.ask("List all people", tenant="north")
    assert sent[-1].endswith("RETURN count(*)")


def test_every_front_refuses_past_the_budget(client, run_qa, monkeypatch):
    monkeypatch.setenv("QA_QUESTION_SECONDS", "0.000001")
    reply = client.post("/api/ask", json={"question": "Who owns Ledger?", "tenant": "north"})
    assert (reply.status_code, reply.json()["error"]) == (504, "timeout")
    printed = run_qa("ask", "Who owns Ledger?", "--tenant", "north")
    assert (printed.exit_code, "Ask something narrower" in printed.stderr) == (1, True)


@pytest.mark.parametrize("word", ["and", "or", "not", "of the", "who owns", "Ledger and", ",", "'s"])
def test_a_tangle_of_words_is_declined_within_the_budget(service_engine, word):
    for times in (12, 30, 80):
        assert service_engine.ask("who " + f"{word} " * times, tenant="north").status != "answered"


@pytest.mark.parametrize("period", ["next year", "in the last 9999 years", "in the next 9999 years", "9999 years ago"])
def test_no_day_and_no_period_overflows(service_engine, period):
    question = f"Which tickets were created {period}?"
    for today in (date(1000, 1, 1), date(9000, 12, 31)):
        assert service_engine.ask(question, tenant="north", today=today).question == question
    for today in (date.min, date.max):
        with pytest.raises(InputError, match="years 1000 to 9000"):
            service_engine.ask(question, tenant="north", today=today)


def test_a_question_ends_when_its_caller_hangs_up():
    def endless():
        while True:
            checkpoint()

    with pytest.raises(OverBudgetError, match="caller has gone"):
        asyncio.run(Lanes().read("north", endless, hang_up=lambda: asyncio.sleep(0.01)))


def test_heavy_questions_take_turns_and_leave_one_for_another_tenant():
    running, released = [], threading.Event()

    def heavy():
        current_budget().turn_heavy()
        running.append(1)
        released.wait(60)

    def other():
        current_budget().turn_heavy()
        return len(running)

    async def serve():
        lanes = Lanes()
        busy = asyncio.gather(*(lanes.read("north", heavy) for _ in range(40)))
        while len(running) < HEAVY_FOR_A_TENANT:
            await asyncio.sleep(0.01)
        at_once = await lanes.read("south", other), await lanes.briefly(running.__len__)
        released.set()
        await busy
        return at_once

    assert asyncio.run(serve()) == (HEAVY_FOR_A_TENANT, HEAVY_FOR_A_TENANT)
    assert len(running) == 40


def test_a_write_waits_for_its_tenants_long_read_outside_the_database(database, tenant):
    other, ada = database.tenant(f"{tenant.name}-other", create=True), Node("ada", ("Person",), {"name": "Ada"})
    with ThreadPoolExecutor(1) as pool:
        with taking_turns(database.connection, tenant.name, writes=False):
            write = pool.submit(tenant.apply, [ada])
            assert other.apply([ada]).nodes_added == 1
            assert wait([write], timeout=0.2).not_done
            assert tenant.size() == (0, 0)
        assert write.result().nodes_added == 1
    other.graph.delete()
