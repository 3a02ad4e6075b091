import pytest

from qa_engine.errors import InputError
from qa_engine.graph.paths import Rule, deciding_rules, owning_rules


@pytest.mark.parametrize(
    ("gitlab", "pattern", "matching", "others"),
    [
        (False, "logs", "logs logs/a x/logs/a", "logs.txt Logs"),
        (False, "/logs", "logs logs/a/b", "x/logs"),
        (False, "logs/", "logs/a x/logs/a/b", "logs"),
        (False, "a/b", "a/b a/b/c", "x/a/b a/bc"),
        (False, "docs/*", "docs/a.md", "docs/a/b.md docs"),
        (False, "*.js", "a.js x/y/a.js", "a.jsx"),
        (False, "a/**/z", "a/z a/b/c/z/d", "x/a/z"),
        (False, "a/**", "a/b a/b/c", "a"),
        (False, "/p/[id]/x", "p/[id]/x", "p/i/x"),
        (False, r"a\*b", "a*b", "axb"),
        (False, "**/" * 200 + "*a" * 50 + "b", "", "a/" * 50 + "a" * 200),
        (True, "a/b.rb", "a/b.rb x/a/b.rb", "a/b.rbx"),
        (True, "/docs/", "docs/a docs/a/b", "x/docs/a"),
        (True, "/docs", "docs", "docs/a"),
        (True, "v[0-9].md", "v1.md", "va.md"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_patterns(gitlab, pattern, matching, others):
    rules = [Rule("1", pattern, 1, "", gitlab)]
    paths = (matching + " " + others).split()
    assert [path for path in paths if deciding_rules(rules, path.split("/"))] == matching.split()


def test_the_last_matching_line_wins_outright(shop, skipped):
    rules = """
        * @acme/core
        /src/billing/ @ada bo@example.com  # money
        *.md @acme/writers
        /src/billing/generated/
        /src/ not-an-owner
        /old/ @ada
        /old/ @cy
        /my\\ docs/ @cy
    """
    report = shop.run(files={".github/CODEOWNERS": rules, "CODEOWNERS": "* @ignored"})
    assert shop.owners("src/billing/tax.go") == shop.owners("./src/billing") == {"ada", "bo@example.com"}
    assert shop.owners("src/billing/README.md") == {"acme/writers"}
    assert shop.owners("src/billing/generated/a.go") == set()
    assert shop.owners("src/main.go") == shop.owners("Makefile") == {"acme/core"}
    assert shop.owners("my docs/a.txt") == {"cy"}
    assert shop.edges("OWNS")["ada", "/src/billing/"]["source"] == "shop/.github/CODEOWNERS:2"
    assert ("ada", "/old/") not in shop.pairs("OWNS")
    assert skipped(report, "invalid") == ["shop/.github/CODEOWNERS:5"]
    assert skipped(report, "precedence") == ["shop/CODEOWNERS"]


def test_gitlab_sections_add_up(shop):
    rules = """
        * @root
        [Docs][2] @writer @org/docs/editors
        *.md
        !/secret.md
        ^[Data] @@maintainer
        db/
        [DOCS]
        /api/*.md @api
        /secret.md @api
    """
    shop.run(files={".gitlab/CODEOWNERS": rules})
    assert shop.owners("x/db/a.md") == {"root", "writer", "org/docs/editors", "maintainer role"}
    assert shop.owners("api/a.md") == {"root", "api"}
    assert shop.owners("secret.md") == {"root"}


def test_a_tenant_without_rules_has_no_owner_for_any_path(tenant):
    assert owning_rules(tenant, "a/b.go") == []


def test_a_path_picks_its_repository(shop):
    shop.commit("Ada <ada@example.com>", {"CODEOWNERS": "* @ada", "cart/a.go": ""})
    shop.run()
    shop.root, shop.commits = shop.root.with_name("site"), 0
    shop.root.mkdir()
    shop.commit("Bo <bo@example.com>", {"CODEOWNERS": "* @bo", "pages/a.js": ""})
    shop.run()
    assert shop.owners("cart/new.go") == {"Ada"}
    assert shop.owners("pages/new.js") == shop.owners("site/cart/a.go") == {"Bo"}


def test_a_file_with_no_rule_is_refused(shop):
    with pytest.raises(InputError, match="CODEOWNERS, line 1"):
        shop.file("CODEOWNERS", "these are not owners")


@pytest.mark.parametrize(
    ("file", "later", "is_overridden"),
    [
        ("CODEOWNERS", "/docs/", True),
        ("CODEOWNERS", "/docs", True),
        ("CODEOWNERS", "docs/**", True),
        ("CODEOWNERS", "/docs/*", False),
        ("CODEOWNERS", "/docs/api/v1/", False),
        (".gitlab/CODEOWNERS", "/docs/", True),
        (".gitlab/CODEOWNERS", "/docs", False),
        (".gitlab/CODEOWNERS", "[Writers]\n/docs/", False),
    ],
)
def test_a_rule_within_a_later_rules_folder_owns_nothing(shop, file, later, is_overridden):
    shop.run(files={file: f"/docs/api/ @ada\n{later} @bo\n"})
    assert (("ada", "/docs/api/") not in shop.pairs("OWNS")) is is_overridden
    assert ("ada" not in shop.owners("docs/api/a.md")) is is_overridden
