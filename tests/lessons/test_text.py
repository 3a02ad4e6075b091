"""Masking, error signatures and confidence: the parts that need no database."""

from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_engine.lessons.confidence import confidence
from qa_engine.lessons.environment import differences, tool_versions
from qa_engine.lessons.results import Outcome
from qa_engine.lessons.signature import error_in, signature_of
from qa_engine.masking import MASK, mask_secrets


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("key {} here", "AKIA" + "A1" * 8),
        ("token {}", "ghp_" + "a" * 36),
        ("{}", "sk-" + "x" * 30),
        ("{}", "xoxb-" + "1-2-" * 5),
        ("{}", "eyJ" + "a" * 10 + "." + "b" * 10 + ".c"),
        ("postgres://app:{}@db/shop", "p@ss"),
        ("postgres://app:p@ss/{}@db/shop", "opensesame"),
        ("Server=db;Uid=app;Pwd={};", "opensesame"),
        ("mysql -u root -p{} shop", "opensesame"),
        ("redis://:{}@cache", "opensesame"),
        ("DB_PASSWORD={}", "hunter"),
        ("AWS_SECRET_ACCESS_KEY={}", "abc/def+ghi"),
        ('{{"api_key": "{}"}}', "two words"),
        ("Authorization: Bearer {}", "opaque"),
        ("mysql --password {} shop", "opensesame"),
        ("curl -u admin:{} localhost", "opensesame"),
        ("The password for the staging DB is {}", "Xk29fjq8Lm"),
        ("Staging credentials: deploy / {}", "Xk29fjw8Lq"),
        ("the creds are deploy:{}", "Xk29fjw8Lq"),
        ("Admin login is admin / {}", "S3cr3tPass!"),
        ("password for admin: {}", "Xk29fjq8Lm"),
        ("The API key for the mailer is {}", "9f8a7b6c5d4e3f2a"),
        ("the password is {}", "hunter22"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "MIIEow"),
    ],
)
def test_a_secret_is_masked(template, secret):
    masked = mask_secrets(template.format(secret))
    assert secret not in masked
    assert MASK in masked


@pytest.mark.parametrize(
    "text",
    [
        "SyntaxError: Unexpected token: }",
        "password authentication failed for user app",
        "password: must be 12 characters",
        "The login is src/auth2/login.py",
        "Password: minimum 12 characters",
        "The token for the runner is rotated weekly",
        "mysql -u root -p shop",
        "3 passed, 0 failed",
        "http://localhost:8080/a@b",
        "if token == other:",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    ],
)
def test_ordinary_output_is_left_alone(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    ("output", "error"),
    [
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3\n', "KeyError: 3"),
        ("a.c:1:2: error: first\na.c:9:1: error: second\nmake: *** [all] Error 1\n", "a.c:1:2: error: first"),
        (">  assert f()\nE   assert 1 == 2\n===== 1 failed in 0.1s =====\n", "E   assert 1 == 2"),
        ("psql:m.sql:1: ERROR:  deadlock detected\nDETAIL: more\n", "psql:m.sql:1: ERROR:  deadlock detected"),
        ("working\nno luck\n\n", "no luck"),
        ("", ""),
    ],
)
def test_the_error_is_picked_from_the_output(output, error):
    assert error_in(output) == error


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("src/app.c:12:5: error: 'x' undeclared", "/home/b/lib/main.c:340:1: error: 'x' undeclared"),
        ("app.py:3: error: bad type", "pkg/other.py:88: error: bad type"),
        ("No such file: '/tmp/a1/x.csv'", r"No such file: 'C:\Users\b\y.csv'"),
        ("2026-01-02T03:04:05Z pid 12 at 0x7f3a took 3.5s", "2027-11-12 13:14:15 pid 9876 at 0xbeef took 12ms"),
    ],
)
def test_paths_and_numbers_do_not_change_a_signature(one, other):
    assert signature_of(one) == signature_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("error TS2345: no", "error TS2322: no"), ("status 404", "status 503"), ("KeyError: 'a'", "KeyError: 'b'")],
)
def test_another_error_has_another_signature(one, other):
    assert signature_of(one) != signature_of(other)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text())
def test_any_output_gives_a_short_signature(output):
    assert len(error_in(mask_secrets(output))) <= 300
    assert "\n" not in signature_of(output)


def test_confidence_follows_the_documented_formula():
    now = datetime(2026, 6, 1, tzinfo=UTC)
    blank = dict.fromkeys(Outcome.__struct_fields__)

    def ran(days_ago, imported=False):
        return Outcome(**{**blank, "at": (now - timedelta(days=days_ago)).isoformat(), "imported": imported})

    assert confidence([ran(0)], [], now) == 0.5
    assert confidence([ran(0)] * 3, [], now) == 0.75
    assert confidence([ran(0)], [ran(0)], now) == 0.33
    assert confidence([ran(180)], [], now) == confidence([ran(0, imported=True)], [], now) == 0.33
    assert confidence([ran(180)], [ran(0)], now) == 0.2
    assert confidence([ran(-999)], [], now) == 0.5
    assert confidence([msgspec.structs.replace(ran(0), at="")], [], now) == 0


def test_only_known_conditions_differ_and_only_known_tools_are_run():
    assert differences({"a": "1", "b": "2", "c": "3"}, {"a": "1", "b": "9"}) == ["b: verified on 2, you have 9"]
    assert list(tool_versions(["git", "true"])) == ["git"]
