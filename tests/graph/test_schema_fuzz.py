"""A damaged schema file is refused by name, or else gives a tenant that takes questions."""

import random
import tomllib
from collections import Counter
from pathlib import Path

import pytest
import tomlkit

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.schema import parse_schema

SOUND = (Path(__file__).parents[2] / "benchmark/schemas/geography.toml").read_text("utf-8")
ODD = [0, 1.5, True, "", " ", "`", "{x}", "Nope", "東京", "\0", [], [""], [1], ["{"], ["?"], [[]], {}, {"a": 1}]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_damaged_schema_is_refused_or_works(database, tenant_name, graph_file, tmp_path):
    engine, empty, path = Engine(tenant_name, home=database.home), graph_file([]), tmp_path / "damaged.toml"
    dice, outcomes = random.Random(1), Counter()
    for _ in range(40):
        document = tomllib.loads(SOUND)
        holder, key = dice.choice(list(places(document)))
        odd, removed = dice.choice(ODD), holder.pop(key)
        if isinstance(holder, list):
            holder.append(odd)
        elif dice.random() < 0.8:
            holder.update({odd: removed} if isinstance(odd, str) and dice.random() < 0.3 else {key: odd})
        path.write_text(tomlkit.dumps(document), "utf-8")
        try:
            engine.load(empty, schema=path, replace=True)
        except InputError as error:
            assert str(error).startswith(f"{path}: ")
            outcomes["refused"] += 1
        else:
            assert engine.ask("What is the largest city in Texas?").status != "answered"
            outcomes["loaded"] += 1
    assert outcomes.keys() == {"refused", "loaded"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a." * 20_000 + "a = 1", "nested too deeply"),
        ("x = {" + '"a\\"" . ' * 5_000 + "a = 1}", "nested too deeply"),
        ("[" + "a." * 20_000 + "a]", "nested too deeply"),
        ("a = " + "[" * 20_000, "nested too deeply"),
        ("".join(f"k{n}{'.a' * 20} = 1\n" for n in range(10_000)), "dots"),
        (
            "[labels.A]\nnouns = [" + '"' + "(one|other) " * 9 + '", ' + ('"' + "(one|other) " * 9 + '", ') * 500 + "]",
            "too many",
        ),
        ('[labels.A]\nnouns = ["(' + "a|" * 20_000 + 'a) (b|c)"]', "too many"),
        ("a = " + "9" * 5_000, "digits"),
    ],
    ids=["key", "inline key", "header", "list", "keys", "patterns", "choices", "number"],
)
def test_a_schema_that_would_take_gigabytes_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_schema(text, "big.toml")
