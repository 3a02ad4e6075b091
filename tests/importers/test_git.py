import pytest

from qa_engine.errors import InputError
from qa_engine.importers.folders import main_folders

ADA, BO = "Ada Obi <ada@example.com>", "Bo Lind <bo@example.com>"


def test_people_folders_documents_and_expertise(shop, skipped):
    shop.commit(
        ADA, {"src/billing/tax.go": "1", "src/billing/README.md": "# Billing guide\n", "vendor/x/README.md": ""}
    )
    shop.commit("ada <old@example.com>", {"src/billing/tax.go": "2", ".mailmap": f"{ADA} <old@example.com>\n"})
    shop.commit(
        BO,
        {"infra/main.tf": "", "infra/b.tf": ""},
        "Pair\n\nCo-authored-by: A <old@example.com>\nco-authored-by: " + BO,
    )
    shop.commit("dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>", {"infra/main.tf": "1"})
    shop.commit("Cy Talbot <5+cyt@users.noreply.github.com>", {"CODEOWNERS": "* @cyt\n/src/billing/ old@example.com\n"})
    report = shop.run()
    assert shop.names("Person") == ["Ada Obi", "Bo Lind", "Cy Talbot"]
    assert skipped(report, "bots") == ["dependabot[bot]"]
    assert shop.names("Topic") == ["billing", "infra", "shop", "terraform"]
    assert shop.pairs("AUTHORED") == {("Ada Obi", "Billing guide")}
    assert shop.node("Document", "src/billing/README.md")["date"] == "2024-01-01"
    assert {("Bo Lind", "infra"), ("Ada Obi", "src/billing")} <= shop.pairs("WORKS_ON")
    assert {("Ada Obi", "src/billing"), ("Cy Talbot", "infra"), ("Cy Talbot", "shop")} <= shop.pairs("OWNS")
    assert shop.expertise("billing") == {"Ada Obi": (round(2.2 / 8.2, 4), 3)}
    assert shop.expertise("terraform") == dict.fromkeys(["Ada Obi", "Bo Lind"], (round(0.1 / 6.1, 4), 1))
    assert all(record.properties["source"] for record in (*shop.graph.nodes.values(), *shop.graph.edges.values()))
    assert not shop.run().changed


def test_history_follows_a_rename_and_the_mover_is_no_author(shop):
    shop.commit(ADA, {'old/näme "1".md': "# Notes\n\nSome text.\n"})
    shop.git("mv", "old", "tax")
    shop.commit(BO, {})
    shop.run()
    assert shop.pairs("AUTHORED") == {("Ada Obi", "Notes")}
    assert ("Ada Obi", "tax") in shop.pairs("COMMITTED_TO")


def test_a_sync_drops_a_deleted_folder_and_a_deleted_codeowners(shop):
    shop.commit(ADA, {"tax/a": "a", "cart/b": "b", "CODEOWNERS": "* @bo"})
    shop.run()
    shop.git("rm", "-rq", "tax", "CODEOWNERS")
    shop.commit(ADA, {"cart/b": "c"})
    shop.run()
    assert (shop.names("Project"), shop.names("Person")) == (["cart", "shop"], ["Ada Obi"])
    assert shop.expertise("cart")["Ada Obi"][1] == 2


def test_a_remote_names_the_source_without_its_password(shop):
    shop.commit(ADA, {"README.md": "# Hello"})
    shop.git("remote", "add", "origin", "https://ada:hunter2@github.com/acme/Store.git")
    assert shop.run().sources == ["git:github.com/acme/store"]
    assert shop.node("Document", "Hello")["url"] == "https://github.com/acme/Store/blob/HEAD/README.md"
    assert "hunter2" not in repr(shop.graph)
    shop.root = shop.root.rename(shop.root.with_name("moved"))
    assert not shop.run().changed


def test_nothing_of_the_repository_is_run_and_no_link_is_followed_out(shop, tmp_path):
    secret, marker, script = tmp_path / "secret.md", tmp_path / "ran", tmp_path / "script"
    secret.write_text("# Secret\n\n## Decision Outcome\n\nHidden\n")
    script.write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    script.chmod(0o755)
    (shop.root / "adr").mkdir()
    for link in ("adr/0001-a.md", "CODEOWNERS", "catalog-info.yaml"):
        (shop.root / link).symlink_to(secret)
    shop.commit(ADA, {".gitattributes": "* diff=x filter=x\n"})
    for setting in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
        "gpg.program",
    ):
        shop.git("config", setting, str(script))
    shop.git("config", "log.showSignature", "true")
    shop.run()
    assert not marker.exists()
    assert "Secret" not in repr(shop.graph)


def test_an_empty_repository_and_a_plain_folder(shop):
    with pytest.raises(InputError, match="not the top folder of a git checkout"):
        shop.run(kind="git")
    shop.git("init", "-q")
    shop.run()
    assert shop.names("Project") == ["shop"]


def test_main_folders():
    files = [
        "a/b/c/d.go",
        "a/b/e.go",
        "a/f.go",
        "src/main/java/com/acme/tax/T.java",
        "src/main/java/com/acme/cart/C.java",
        ".ci/x",
    ]
    java = "src/main/java/com/acme"
    assert main_folders(files) == ["a", "src", "a/b", "src/main", java, f"{java}/cart", f"{java}/tax"]


def test_a_documents_topics_are_its_tags_its_opening_and_its_headings(shop):
    page = """
        ---
        tags: [On-call]
        ---
        ```sh
        # not the title, nor about billing
        ```
        Failing over
        ============

        [![billing](badge.svg)](x)

        What to do when [Kafka](../billing) stops.

        ## Terraform ##

        A note in passing on billing.
    """
    files = {"kafka/a.go": "", "billing/a.go": "", "terraform/a.go": "", "failover.md": page}
    shop.commit("Ada Obi <ada@example.com>", files)
    shop.run()
    inferred = {topic: edge.get("inferred") for (_, topic), edge in shop.edges("ABOUT").items()}
    assert inferred == {"On-call": None, "kafka": 'its text says "kafka"', "terraform": 'its text says "terraform"'}
    assert shop.names("Document") == ["Failing over"]


def test_what_is_not_the_top_of_a_checkout_gets_advice(shop):
    shop.commit("Ada Obi <ada@example.com>", {"src/a.go": ""})
    with pytest.raises(InputError, match=r"To import the checkout that it lies in, give .*shop\.$"):
        shop.run("src")
    with pytest.raises(InputError, match="bare repository"):
        shop.run(".git")
