import json

import pytest

from qa_engine.errors import InputError


def entity(kind, name, namespace="default", **spec):
    metadata = {"name": name, "namespace": namespace}
    return (
        "---\n"
        + json.dumps({"apiVersion": "backstage.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec})
        + "\n"
    )


def test_references_take_their_default_kind_and_the_referrers_namespace(shop, skipped):
    catalog = (
        entity("User", "ada", profile={"displayName": "Ada Obi"}, memberOf=["Payments"])
        + entity("Group", "payments", members=["bo"])
        + entity("Group", "payments", "eu")
        + entity("Component", "cart", owner="PAYMENTS", dependsOn=["resource:db", "nokind"], consumesApis=["cart"])
        + entity("API", "cart", owner="user:ada", lifecycle="production")
        + entity("Component", "vat", "eu", owner="payments", dependencyOf=["component:default/cart"])
    )
    report = shop.file("catalog-info.yaml", catalog)
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "payments"), ("bo", "payments")}
    assert shop.pairs("OWNS") == {("payments", "cart"), ("Ada Obi", "cart"), ("eu/payments", "eu/vat")}
    assert shop.pairs("DEPENDS_ON") == {("cart", "db"), ("cart", "cart"), ("cart", "eu/vat")}
    assert shop.node("Project", "api:cart")["status"] == "active"
    assert skipped(report, "without a known kind") == ["nokind (shop/catalog-info.yaml:8)"]
    assert skipped(report, "missing") == ["user:default/bo", "resource:default/db"]


def test_locations_are_followed_on_disk_and_only_inside(shop, skipped):
    outside = shop.root.with_name("outside.yaml")
    outside.write_text(entity("Component", "secret"))
    (shop.root / "link.yaml").symlink_to(outside)
    targets = [
        "./a/*.yaml",
        "all.yaml",
        "../outside.yaml",
        str(outside),
        "link.yaml",
        "https://x.example/c.yaml",
        "gone.yaml",
    ]
    files = {
        "all.yaml": entity("Location", "all", targets=targets),
        "a/one.yaml": entity("Component", "one") + entity("Location", "more", target="../b/two.yaml"),
        "a/deep/no.yaml": entity("Component", "unreached"),
        "b/two.yaml": entity("Component", "two"),
    }
    report = shop.run("all.yaml", files)
    assert shop.names("Project") == ["one", "two"]
    assert [len(skipped(report, why)) for why in ("lead out", "URLs", "do not exist")] == [3, 1, 1]
    shop.run()
    assert shop.names("Project") == ["one", "two", "unreached"]


def test_a_broken_file_names_its_line_and_loses_nothing(shop, skipped):
    shop.run(files={"a/catalog-info.yaml": entity("Component", "a"), "b/catalog-info.yaml": entity("Component", "b")})
    shop.write({"a/catalog-info.yaml": "kind: Component\nspec: [\n", "b/catalog-info.yaml": entity("Component", "c")})
    with pytest.raises(InputError, match=r"a/catalog-info.yaml, line 3"):
        shop.run(kind="backstage")
    assert "a/catalog-info.yaml, line 3" in skipped(shop.run(), "broken")[0]
    assert shop.names("Project") == ["a", "c"]


def catalog(*entities):
    return "\n---\n".join(
        json.dumps({"apiVersion": "backstage.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
        for kind, name, spec in entities
    )


def test_apis_systems_and_parent_groups_are_relationships(shop):
    ledger = ("Component", "ledger", {"owner": "pay", "providesApis": ["entries"], "system": "money"})
    others = [("System", "money", {"domain": "retail"}), ("Group", "eng", {"children": ["pay"]})]
    shop.file("a/catalog-info.yaml", catalog(ledger, *others, ("Group", "web", {"parent": "eng", "members": None})))
    shop.file("b/catalog-info.yaml", catalog(("Component", "cart", {"consumesApis": ["entries"]})))
    assert shop.pairs("PROVIDES") == {("ledger", "entries")}
    assert shop.pairs("DEPENDS_ON") == {("cart", "entries"), ("entries", "ledger")}
    assert shop.pairs("PART_OF") == {("ledger", "money"), ("money", "retail")}
    assert shop.pairs("SUBTEAM_OF") == {("pay", "eng"), ("web", "eng")}


@pytest.mark.parametrize("folder", [".backstage", ".github", "ledger/.catalogue"])
def test_a_catalog_in_a_hidden_folder_leaves_its_owner_to_codeowners(shop, folder):
    entities = catalog(("Component", "ledger", {}), ("Component", "cart", {"owner": "web"}))
    files = {f"{folder}/catalog-info.yaml": entities, "CODEOWNERS": "* @acme/payments\n"}
    shop.commit("Ada Obi <ada@example.com>", files | {"vendor/x/catalog-info.yaml": catalog(("Component", "x", {}))})
    shop.run()
    owned = {pair for pair in shop.pairs("OWNS") if pair[1] in ("ledger", "cart", "x")}
    assert owned == {("acme/payments", "ledger"), ("web", "cart")}


@pytest.mark.parametrize(
    ("target", "found"),
    [
        ("./teams/*.yaml", ["a"]),
        ("./teams/**/*.{yaml,yml}", ["a", "b"]),
        ("**/[b-z].y?l", ["b"]),
        ("./.hidden/*.yaml", ["c"]),
    ],
)
def test_a_locations_globs(shop, target, found):
    files = {"teams/a.yaml": "a", "teams/deep/b.yml": "b", ".hidden/c.yaml": "c"}
    shop.write({file: catalog(("Group", name, {})) for file, name in files.items()})
    shop.file("all.yaml", catalog(("Location", "all", {"targets": [target]})))
    assert shop.names("Team") == found


@pytest.mark.parametrize("owner", ["unknown", "group:default/TBD", "${{ values.owner }}", "n/a"])
def test_a_placeholder_is_no_owner(shop, owner):
    shop.run(files={".github/catalog-info.yaml": entity("Component", "cart", owner=owner), "CODEOWNERS": "* @acme/web"})
    assert shop.names("Team") == ["acme/web"]
    assert ("acme/web", "cart") in shop.pairs("OWNS")


@pytest.mark.parametrize(
    "broken", ["---\nkind: [\n", "---\n" + 2 * "apiVersion: backstage.io/v1\nkind: API\nmetadata: {name: x}\n"]
)
def test_one_invalid_document_does_not_cost_the_others(shop, skipped, broken):
    shop.file("all.yaml", entity("Component", "cart") + entity("Component", "till"))
    report = shop.file("all.yaml", entity("Component", "cart") + broken + entity("Component", "new", tier=1))
    assert shop.names("Project") == ["cart", "new", "till"]
    assert (len(skipped(report, "broken records")), skipped(report, "spec")) == (1, ["tier"])


def test_what_the_catalogs_api_gives(shop):
    shop.run(files={"entities.json": f'{{"items": [{catalog(("Component", "cart", {"owner": "web"}))}]}}'})
    assert shop.pairs("OWNS") == {("web", "cart")}
