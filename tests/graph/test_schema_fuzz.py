"""A damaged schema file is refused by name, or else gives a tenant that takes questions."""

import random
import tomllib
from collections import Counter
from pathlib import Path

import tomlkit

from qa_engine import Engine
from qa_engine.errors import InputError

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
