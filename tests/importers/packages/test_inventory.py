import random

import pytest

NAMED = '{"name": "a", "version": "1.0.0"}'
SAMPLES = {
    "package.json": '{"name": "é",\n"workspaces": ["*"],\n"dependencies": {"b": "npm:c@1", "d": "file:../d"}}\n',
    "go.mod": "module a.b/c\ngo 1.22\nrequire (\n\td.e/f v1.0.0 // indirect\n)\nreplace d.e/f => ../f\n",
    "pyproject.toml": '[project]\nname = "a"\ndependencies = [\n"b>=1"]\n[tool.poetry.dependencies]\nc={path="c"}\n',
    "setup.py": "from setuptools import setup\nsetup(name='a',\ninstall_requires=['b'], extras_require={'c': ['d']})\n",
    "setup.cfg": "[metadata]\nname = a\nversion = attr: a.v\n[options]\ninstall_requires =\n  b\n",
    "requirements.txt": "a==1\n-r b.txt\n-e .\nc @ git+https://example.com/d/e\n",
    "Cargo.toml": '[package]\nname = "a"\n[workspace]\nmembers = ["*"]\n[dependencies]\nb = {version = "1"}\n',
    "pom.xml": "<project><artifactId>a</artifactId>\n"
    "<parent><groupId>g</groupId><artifactId>b</artifactId></parent></project>",
    "build.gradle": "ext.v = '1'\ndependencies {\n  api \"a:b:${v}\",\n  'c:d:2'\n  api project(':e')\n}\n",
    "Chart.yaml": "name: a\ndependencies:\n- name: b\n  repository: file://b\n",
    "main.tf": 'locals {\n  a = <<X\n}\nX\n}\nmodule "a" {\n  source = "b/c/d"\n}\n',
}


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("a/esm/package.json", '{"type": "module"}', "STUB"),
        ("a/sub/package.json", '{"name": "a-sub", "main": "../dist/sub.js"}', "STUB"),
        ("scripts/package-template/package.json", NAMED, "TEMPLATE"),
        ("new/package.json", '{"name": "{{ name }}", "version": "1"}', "TEMPLATE"),
        ("{{cookiecutter.name}}/pyproject.toml", "{% if %}", "TEMPLATE"),
        ("templates/service/Cargo.toml", "{% if %}", "TEMPLATE"),
        ("a/testdata/go.mod", "module a", "FIXTURE"),
        ("tests/cases/a/package.json", NAMED, "FIXTURE"),
        ("a/src/test/resources/pom.xml", "<", "FIXTURE"),
        ("node_modules/a/package.json", NAMED, "FOREIGN"),
    ],
)
def test_what_is_no_package_is_reported_with_its_reason(manifests, file, text, reason):
    found = manifests({file: text})
    assert (found.packages, found.excluded) == ({}, {file: reason})
    assert list(found.findings.skipped.values()) == [[f"shop/{file}"]]


def test_a_suspect_folder_does_not_hide_a_real_package(manifests):
    found = manifests(
        {
            "package.json": '{"workspaces": ["packages/**", "!packages/templates/old"]}',
            "packages/template/package.json": NAMED,
            "packages/templates/old/package.json": NAMED,
            "site/package.json": '{"private": true, "dependencies": {"vue": "3"}}',
            "envs/test/vpc/main.tf": 'module "a" { source = "../../../templates/net" }',
            "envs/prod/vpc/main.tf": 'module "a" { source = "../../../templates/net" }',
            "templates/net/main.tf": "",
        }
    )
    assert set(found.packages) == {"a", "site", "envs/test/vpc", "envs/prod/vpc", "templates/net"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("package.json", '{\n"name": }', "line 2: this is not valid JSON"),
        ("package.json", "[" * 100_000, "nested too deeply"),
        ("package.json", "{}" + " " * 3_000_000, "larger than the limit of 2 MB"),
        ("Cargo.toml", "a = " + "[" * 100_000, "nested too deeply"),
        ("Cargo.toml", "a." * 100_000 + "a = 1", "nested too deeply"),
        ("pyproject.toml", "[project\n", "not valid TOML"),
        ("setup.py", "import setuptools\nprint 'a'", "line 2: this is not valid Python"),
        ("setup.py", "import setuptools\na = " + "-" * 100_000 + "1", "nested too deeply"),
        ("setup.cfg", "name = a", "not a valid INI file"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><project>&b;</project>', "may not declare XML entities"),
        ("pom.xml", "<a>" * 100_000, "nested past the limit"),
        ("go.mod", "module a\nrequire b", "line 2: this is not a valid require directive"),
        ("Chart.yaml", "a: " + "[" * 1_000, "nested past the limit"),
        ("build.gradle", "a {" * 100_000, "nested past the limit"),
        ("main.tf", 'module "a" {\n source = "${', "line 2: this string is never closed"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_or_hostile_manifest_is_reported_and_stops_nothing(manifests, name, text, message):
    found = manifests({f"bad/{name}": text, "good/package.json": NAMED})
    [[reported]] = found.findings.skipped.values()
    assert reported.startswith(f"shop/bad/{name}")
    assert message in reported
    assert "a" in found.packages


def test_the_outermost_root_speaks_for_the_repository(manifests):
    found = manifests({"requirements.txt": "a==2", "demo/requirements.txt": "a==1\nb"})
    assert found.needs("shop") == {"a": "runtime ==2 requirements.txt:1", "b": "runtime - demo/requirements.txt:2"}


def test_gradle_projects_that_settings_find_by_a_loop(manifests):
    found = manifests(
        {
            "settings.gradle": 'rootDir.eachDir { include ":${it.name}" }',
            "build.gradle": "project('a') { dependencies { api project(':b') } }",
            "a/src/A.java": "",
            "libs/b/build.gradle": "",
        }
    )
    assert found.needs("a") == {"*libs/b": "runtime - build.gradle:1"}


def test_properties_that_multiply_give_no_version(manifests):
    properties = "".join(f"<p{n}>{f'${{p{n + 1}}}' * 50}</p{n}>" for n in range(50))
    pom = (
        f"<project><artifactId>a</artifactId><version>${{p0}}</version><properties>{properties}</properties></project>"
    )
    assert "version" not in manifests({"pom.xml": pom}).packages["a"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [*((name, "utf-8-sig") for name in SAMPLES), ("requirements.txt", "utf-16"), ("pom.xml", "utf-16")],
)
def test_a_manifest_saved_on_windows_says_the_same(manifests, name, encoding):
    plain = manifests({name: SAMPLES[name]}).findings
    assert any(claim.links for claim in plain.claims.values())
    assert manifests({name: SAMPLES[name].replace("\n", "\r\n").encode(encoding)}).findings == plain


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_manifest_never_takes_another_with_it(manifests, name):
    chance = random.Random(1)
    for _ in range(150):
        text = SAMPLES[name]
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice([*"{}[]()\"'\\\n=:$/ ", "", "[]", "1"]) + text[at + chance.randint(0, 4) :]
        assert "a.b/good" in manifests({f"x/{name}": text.encode(), "good/go.mod": "module a.b/good"}).packages
