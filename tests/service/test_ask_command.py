import json
import os
import pty
import select
import subprocess
import sys

import pytest

ASK = [sys.executable, "-m", "qa_engine", "ask", "--tenant", "north"]


@pytest.fixture
def ask(run_qa):
    return lambda *arguments, **options: run_qa("ask", "--tenant", "north", *arguments, **options)


def answers(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def names(result):
    return [[item["name"] for item in answer["answers"]] for answer in answers(result)]


def test_a_question_needs_no_quotes_and_shows_its_evidence(ask):
    output = ask("who", "owns", "Ledger").stdout
    assert "Nadia Okoro (Person)  [people.csv:2]\n└─ OWNS → Ledger (Project)" in output
    assert "MATCH" not in output


def test_explain_shows_every_stage(ask):
    output = ask("who owns Ledger", "--explain").stdout
    assert {"Words", "Names", "Readings", "Cypher", "Parameters"} <= set(output.splitlines())


def test_limit_today_and_asker(ask):
    assert names(ask("who is a member of Payments", "--json", "--limit", "1")) == [["Nadia Okoro"]]
    assert names(ask("which tickets were created last month", "--json", "--today", "2024-03-05")) == [
        ["Rounding fault"]
    ]
    assert names(ask("which projects do I own", "--json", "--as", "Niels Brandt")) == [["Narwhal"]]


def test_a_follow_up_takes_the_context_or_the_whole_answer_from_anywhere(ask, tmp_path):
    earlier = ask("which projects are paused", "--json").stdout
    (tmp_path / "earlier.json").write_text(earlier)
    for given in (json.dumps(json.loads(earlier)["context"]), earlier, str(tmp_path / "earlier.json"), "-"):
        assert names(ask("who owns it", "--json", "--context", given, input=earlier)) == [["Niels Brandt"]]


@pytest.mark.parametrize(
    ("arguments", "in_message"),
    [
        ([" "], "blank"),
        (["a" * 1001], "1,000"),
        (["caf\udce9"], "UTF-8"),
        (["who", "--limit", "0"], "--limit"),
        (["who", "--today", "yesterday"], "--today"),
        (["who", "--tenant", "nowhere"], "nowhere"),
        (["--tenant", "nowhere"], "nowhere"),
        (["who", "--batch", "-"], "only one"),
        (["--batch", "missing.txt"], "missing.txt"),
        (["who", "--context", "{"], "not valid JSON"),
        (["who", "--context", "[]"], "JSON object"),
        (["who", "--context", "missing.json"], "--context"),
    ],
)
def test_bad_input_exits_with_2(ask, arguments, in_message):
    result = ask(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert in_message in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_gives_one_answer_for_every_line(ask, tmp_path, encoding):
    lines = ["who owns Ledger", "", "x" * 50_000, "who\u2028owns\x0cZeppelin", "who owns Narwhal"]
    (tmp_path / "questions.txt").write_bytes("\r\n".join(lines).encode(encoding))
    result = ask("--batch", str(tmp_path / "questions.txt"), "--json")
    questions = [json.loads(line)["question"] for line in result.stdout.removesuffix("\n").split("\n")]
    assert questions == [line[:1000] for line in lines]


def test_a_batch_answers_each_line_before_it_reads_the_next(service_env):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*ASK, "--batch", "-", "--json"], env=service_env | {"LC_ALL": "C"}, **pipes) as process:
        for question, status in [(b"who owns Ledger\n", "answered"), (b"who \xff\x00 Ledger\n", "not_understood")]:
            process.stdin.write(question)
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["status"] == status
    assert process.returncode == 0


def test_the_prompt_keeps_context_past_a_refusal_and_picks_suggestions_by_number(ask):
    typed = "which projects are paused\n\nwho frobnicates it\nwho owns it\nwho owns Nadia Okafor\nquit\nignored\n"
    assert names(ask("--json", input=typed)) == [["Narwhal"], [], ["Niels Brandt"], []]
    refusal, picked = answers(ask("--json", input="who frobnicates Ledger\n1\n"))
    assert (picked["question"], picked["status"]) == (refusal["suggestions"][0], "answered")


def test_the_prompt_completes_with_tab_on_a_terminal(service_env):
    pytest.importorskip("readline")
    ours, theirs = pty.openpty()

    def read_until(text):
        seen = b""
        while text not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)
        return seen

    with subprocess.Popen(
        ASK, env=service_env | {"TERM": "dumb"}, stdin=theirs, stdout=theirs, stderr=theirs
    ) as process:
        try:
            read_until(b"qa> ")
            os.write(ours, b"who owns Nar\t\n")
            assert b"Niels Brandt" in read_until(b"qa> ")
            os.write(ours, b"\x04")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_examples_and_completions(ask, run_qa, tmp_path):
    examples = tmp_path / "examples.txt"
    examples.write_bytes(ask("--examples").stdout_bytes)
    assert {answer["status"] for answer in answers(ask("--batch", str(examples), "--json"))} == {"answered"}
    (completed,) = answers(run_qa("complete", "who owns Nar", "--tenant", "north", "--json"))
    assert "Narwhal" in completed["completions"][0]


def test_an_unknown_command_gets_a_hint(run_qa):
    assert "Did you mean 'ask'?" in run_qa("aks").stderr
    assert 'qa ask "QUESTION"' in run_qa("who owns Ledger").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error_without_a_traceback(service_env):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = subprocess.run([*ASK, "who owns Ledger"], env=service_env, stdout=full, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (1, b"Error: No space left on device\n")
