import json

import pytest

from qa_engine.importers.running import remove_source

ADA = "Ada Lovelace <ada@example.com>"
# The files of a repository that requires something, those of acme/kit, the library's name and the package's.
PAIRS = {
    "npm": (
        {"app/package.json": '{"name": "app", "dependencies": {"@acme/ui": "^1"}}'},
        {"ui/package.json": '{"name": "@acme/ui", "version": "1.0.0"}'},
        "@acme/ui",
        "@acme/ui",
    ),
    "terraform": (
        {"app/main.tf": 'module "a" { source = "git@github.com:acme/kit.git//modules/vpc?ref=v1" }'},
        {"modules/vpc/main.tf": ""},
        "git@github.com:acme/kit.git//modules/vpc",
        "modules/vpc",
    ),
    "gradle on maven": (
        {"app/build.gradle": "dependencies { api 'acme:core:1' }"},
        {"core/pom.xml": "<project><groupId>acme</groupId><artifactId>core</artifactId></project>"},
        "acme:core",
        "acme:core",
    ),
}


@pytest.fixture
def repository(shop, tmp_path):
    def make(name, files):
        made = type(shop)(shop.database, shop.tenant, tmp_path / f"{name}-clone")
        made.commit(ADA, files)
        made.git("remote", "add", "origin", f"https://github.com/acme/{name}")
        return made

    return make


def remove(imported, report):
    for source in report.sources:
        remove_source(imported.database, source, tenant=imported.tenant.name)
    imported.refresh()


@pytest.mark.parametrize("provider_first", [False, True])
@pytest.mark.parametrize("pair", PAIRS)
def test_a_library_is_the_package_that_another_repository_provides(repository, pair, provider_first):
    requiring, providing, library, package = PAIRS[pair]
    store, kit = repository("store", requiring), repository("kit", providing)
    if provider_first:
        kit.run()
    store.run()
    assert store.names("Library") == ([] if provider_first else [library])
    report = kit.run()
    assert (kit.pairs("DEPENDS_ON"), kit.names("Library")) == ({("app", package)}, [])
    assert kit.node("Project", package)["kind"] == "package"

    remove(kit, report)
    assert (kit.pairs("DEPENDS_ON"), kit.names("Library")) == ({("app", library)}, [library])


@pytest.mark.parametrize("private", [False, True])
def test_a_shared_name_joins_nothing(repository, private):
    utils = {"utils/package.json": json.dumps({"name": "utils", "version": "1", "private": private}), "vpc/main.tf": ""}
    store = repository("store", {"package.json": '{"name": "app", "dependencies": {"utils": "1"}}', "vpc/main.tf": ""})
    providers = ["one"] if private else ["one", "two"]
    for name in providers:
        repository(name, utils).run()
    store.run()
    assert store.names("Library") == ["utils"]
    assert store.names("Project").count("utils") == len(providers)
    assert store.names("Project").count("vpc") == len(providers) + 1


def test_a_broken_manifest_keeps_what_it_gave(repository, skipped):
    files = {"a/go.mod": "module a\nrequire b.c/d v1", "tf/main.tf": 'module "m" { source = "x/y/z" }', "tf/b.tf": ""}
    store = repository("store", files)
    store.run()
    store.commit(ADA, {"a/go.mod": "require (", "tf/main.tf": 'module "m" {'})
    assert len(skipped(store.run(), "broken")) == 2
    assert store.pairs("DEPENDS_ON") == {("a", "b.c/d"), ("tf", "x/y/z")}

    store.commit(ADA, {"a/go.mod": "module a", "tf/main.tf": ""})
    store.run()
    assert store.names("Library") == []


def test_a_component_is_the_package_in_its_folder_and_a_root_requires_for_the_repository(repository):
    component = "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: checkout}\nspec: {owner: pay}"
    store = repository(
        "store",
        {
            "package.json": '{"workspaces": ["*"], "devDependencies": {"jest": "29"}}',
            "cart/package.json": '{"name": "@acme/cart"}',
            "cart/catalog-info.yaml": component,
            "cart/guide.md": "# Baskets\nHow they fill.",
        },
    )
    store.run()
    assert store.node("Project", "checkout") == store.node("Project", "@acme/cart")
    assert ("Baskets", "checkout") in store.pairs("REFERENCES")
    assert store.pairs("DEPENDS_ON") == {("store", "jest")}
    assert store.node("Project", "store")["kind"] == "repository"
