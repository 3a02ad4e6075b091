def test_npm_workspaces_catalogs_and_aliases(manifests):
    found = manifests(
        {
            "package.json": '{"private": true,\n"devDependencies":{"jest":"^29"},\n"engines":{"node":">=20"}}',
            "pnpm-workspace.yaml": "packages: ['libs/*']\ncatalog: {zod: ^3.1}\ncatalogs: {old: {vue: ^2}}",
            "libs/a/package.json": """
                {"name": "@acme/a", "version": "1.2.0", "description": "Carts", "license": "MIT",
                 "nx": {"dependencies": {"zod": "no"}},
                 "devDependencies": {"vue": "catalog:old", "b": "workspace:*"},
                 "peerDependencies": {"vue": "^2.5"},
                 "dependencies": {"zod": "catalog:",
                   "short": "npm:@big/long@^4", "express": "^4"}}
            """,
            "libs/b/package.json": '{"name": "b", "private": true, "devDependencies": {"vue": "catalog:old"}}',
            "examples/express/package.json": '{"name": "express", "version": "0.0.0"}',
        }
    )
    assert found.needs("@acme/a") == {
        "zod": "runtime ^3.1 libs/a/package.json:5",
        "@big/long": "runtime ^4 libs/a/package.json:6",
        "express": "runtime ^4 libs/a/package.json:6",
        "vue": "peer ^2.5 libs/a/package.json:4",
        "*b": "development workspace:* libs/a/package.json:3",
    }
    assert found.needs("b") == {"vue": "development ^2 libs/b/package.json:1"}
    assert found.needs("shop") == {"jest": "development ^29 package.json:2", "Node": "TARGETS >=20 package.json:3"}
    stated = {"version": "1.2.0", "description": "Carts", "license": "MIT", "aliases": ["a"], "path": "libs/a"}
    assert stated.items() <= found.packages["@acme/a"].items()


def test_go_replacements_and_indirect_lines(manifests):
    found = manifests(
        {
            "go.mod": """
                module "example.com/shop" // the shop
                go 1.22
                require (
                    example.com/old v0.0.0
                    go.uber.org/zap v1.27.0
                    golang.org/x/sys v0.1.0 // indirect; for zap
                )
                replace example.com/old => ./cart
                replace go.uber.org/zap v1.27.0 => go.uber.org/zap v1.26.0
            """,
            "cart/go.mod": "module example.com/shop/cart",
        }
    )
    assert found.needs("example.com/shop") == {
        "*example.com/shop/cart": "runtime v0.0.0 go.mod:4",
        "go.uber.org/zap": "runtime v1.26.0 go.mod:5",
        "golang.org/x/sys": "NEEDS_INDIRECTLY v0.1.0 go.mod:6",
        "Go": "TARGETS 1.22 go.mod:2",
    }


def test_pyproject_in_a_uv_workspace(manifests):
    found = manifests(
        {
            "pyproject.toml": """
                [project]
                name = "root"
                [dependency-groups]
                test = ["pytest>=8", {include-group = "lint"}]
                [tool.uv.workspace]
                members = ["libs/*"]
            """,
            "libs/a/pyproject.toml": """
                [project]
                name = "a"
                dynamic = ["version"]
                requires-python = ">=3.11"
                dependencies = [
                  # "flask"
                  "httpx[http2] >=0.27,<1 ; python_version > '3'",
                  "Cart_Core",
                ]
                [project.optional-dependencies]
                fast = ["uvloop", "a[other]"]
                [tool.hatch.version]
                path = "a.py"
            """,
            "libs/a/a.py": '__version__ = "2.0"',
            "libs/core/pyproject.toml": """
                [tool.poetry]
                name = "cart-core"
                [tool.poetry.dependencies]
                python = "^3.10"
                redis = {version = "^5", optional = true}
                [tool.poetry.group.docs.dependencies]
                other = {path = "../a"}
            """,
            "tools/pyproject.toml": "[tool.ruff]\nline-length = 99",
        }
    )
    assert found.excluded == {"pyproject.toml": "ROOT", "tools/pyproject.toml": "STUB"}
    assert found.packages["a"]["version"] == "2.0"
    assert found.needs("shop") == {"pytest": "test >=8 pyproject.toml:4"}
    assert found.needs("a") == {
        "httpx": "runtime >=0.27,<1 libs/a/pyproject.toml:7",
        "*cart-core": "runtime - libs/a/pyproject.toml:8",
        "uvloop": "optional - libs/a/pyproject.toml:11",
        "Python": "TARGETS >=3.11 libs/a/pyproject.toml:4",
    }
    assert found.needs("cart-core") == {
        "redis": "optional ^5 libs/core/pyproject.toml:5",
        "*a": "development - libs/core/pyproject.toml:7",
        "Python": "TARGETS ^3.10 libs/core/pyproject.toml:4",
    }


def test_a_build_backend_and_an_environments_pins_are_no_dependencies(manifests):
    found = manifests(
        {
            "a/pyproject.toml": """
                project = {name = "a", dependencies = ["httpx"]}
                build-system.requires = ["hatchling>=1", "hooks"]
            """,
            "a/uv-requirements.txt": "uv==0.8",
            "a/requirements-dev.txt": "ruff",
            "hooks/pyproject.toml": 'project.name = "hooks"',
        }
    )
    assert found.needs("a") == {
        "httpx": "runtime - a/pyproject.toml:1",
        "hatchling": "TARGETS >=1 a/pyproject.toml:2",
        "*hooks": "build - a/pyproject.toml:2",
        "uv": "NEEDS_INDIRECTLY ==0.8 a/uv-requirements.txt:1",
        "ruff": "development - a/requirements-dev.txt:1",
    }


def test_a_go_workspace_provides_modules_that_have_no_host(manifests):
    files = {"go.work": "use ./a", "a/go.mod": "module a\nrequire shared v0.0.0", "b/go.mod": "module shared"}
    assert manifests(files).needs("a") == {"*shared": "runtime v0.0.0 a/go.mod:2"}


def test_a_toolchain_file_of_one_line_gives_the_rust_version(manifests):
    found = manifests({"Cargo.toml": 'package.name = "a"', "rust-toolchain": "1.80.0\n"})
    assert found.needs("a") == {"Rust": "TARGETS 1.80.0 rust-toolchain:1"}
    assert [
        claim.properties.get("aliases") for claim in found.findings.claims.values() if claim.label == "Library"
    ] == [["MSRV"]]


def test_a_chart_has_the_version_of_its_app_as_written(manifests):
    found = manifests({"Chart.yaml": "name: a\nversion: 2.0.1\nappVersion: 1.10"})
    assert found.packages["a"]["app_version"] == "1.10"


def test_setup_files_and_requirement_lists_are_read_and_never_run(manifests, tmp_path):
    found = manifests(
        {
            "a/setup.py": f"""
                from setuptools import setup
                from about import VERSION
                open({str(tmp_path / "ran")!r}, "w")
                BASE = ["six"] + BASE
                setup(name="a", version=VERSION, install_requires=BASE + [f"b=={{VERSION}}"],
                      extras_require=dict(testing=["mock"]), setup_requires=compute())
            """,
            "a/about.py": "VERSION = '1.5'",
            "a/a/setup.py": "def setup(): pass\nsetup()",
            "b/setup.cfg": "[metadata]\nname = b\n[options]\ninstall_requires =\n  attrs>=20  # why\n",
            "b/requirements/dev.txt": "-r dev.txt\n-e ../../a\nblack==24.1\n",
            "requirements.txt": """
                flask==3.0 \\
                    --hash=sha256:00
                    # via -r requirements.in
                jinja2==3.1
                    # via flask
                -e git+https://example.com/x/y.git#egg=why
            """,
        }
    )
    assert not (tmp_path / "ran").exists()
    assert {name: each.get("version") for name, each in found.packages.items()} == {"a": "1.5", "b": None}
    assert found.needs("a") == {
        "six": "runtime - a/setup.py:4",
        "*b": "runtime - a/setup.py:5",
        "mock": "test - a/setup.py:6",
    }
    assert found.needs("b") == {
        "attrs": "runtime >=20 b/setup.cfg:5",
        "black": "development ==24.1 b/requirements/dev.txt:3",
    }
    assert found.needs("shop") == {
        "flask": "runtime ==3.0 requirements.txt:1",
        "jinja2": "NEEDS_INDIRECTLY ==3.1 requirements.txt:4",
        "why": "runtime - requirements.txt:6",
    }
    assert found.findings.skipped["requirements that only running the build would name"] == ["shop/a/setup.py:6"]


def test_cargo_inheritance_renames_and_targets(manifests):
    found = manifests(
        {
            "Cargo.toml": """
                [workspace]
                members = ["crates/*"]
                package = {version = "0.3.0", rust-version = "1.75"}
                [workspace.dependencies]
                serde = "1"
                unused = "2"
                core = {package = "shop-core", path = "crates/core"}
            """,
            "crates/core/Cargo.toml": '[package]\nname = "shop-core"\npublish = false',
            "crates/cli/Cargo.toml": """
                [package]
                name = "cli"
                version.workspace = true
                rust-version = {workspace = true}
                [dependencies]
                core.workspace = true
                serde = {workspace = true, optional = true}
                [target.'cfg(target_os = "linux")'.build-dependencies.cc]
                version = "1.0"
            """,
        }
    )
    assert found.packages["cli"]["version"] == "0.3.0"
    assert found.needs("cli") == {
        "*shop-core": "runtime - crates/cli/Cargo.toml:6",
        "serde": "optional 1 crates/cli/Cargo.toml:7",
        "cc": "build 1.0 crates/cli/Cargo.toml:8",
        "Rust": "TARGETS 1.75 Cargo.toml:3",
    }
    assert found.needs("shop") == {"Rust": "TARGETS 1.75 Cargo.toml:3"}


def test_maven_parents_properties_and_managed_versions(manifests):
    def dependency(group, artifact, more=""):
        return f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{more}</dependency>"

    parent = "<parent><groupId>acme</groupId><artifactId>top</artifactId><version>${revision}</version></parent>"
    found = manifests(
        {
            "pom.xml": f"""
                <?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="http://maven.apache.org/POM/4.0.0">
                <parent><groupId>boot</groupId><artifactId>starter</artifactId><version>3.2</version></parent>
                <groupId>acme</groupId><artifactId>top</artifactId><name>S&oslash;ren é</name>
                <properties><revision>2.0</revision><g>30</g><java.version>17</java.version></properties>
                <dependencyManagement><dependencies>
                {dependency("google", "guava", "<version>${g}</version><scope>test</scope>")}
                {dependency("never", "used", "<version>1</version>")}
                </dependencies></dependencyManagement>
                <dependencies>{dependency("log", "api", "<version>2</version>")}</dependencies></project>
            """,
            "core/pom.xml": f"<project>{parent}<artifactId>core</artifactId></project>",
            "web/pom.xml": f"""
                <project>{parent}<artifactId>web</artifactId><properties><g>33</g></properties><dependencies>
                {dependency("${project.groupId}", "core", "<version>${project.version}</version>")}
                {dependency("google", "guava")}
                <!-- {dependency("not", "this")} --></dependencies></project>
            """,
        }
    )
    assert (found.packages["acme:web"]["version"], found.packages["acme:web"]["aliases"]) == ("2.0", ["web"])
    assert found.needs("acme:web") == {
        "*acme:core": "runtime 2.0 web/pom.xml:2",
        "google:guava": "test 33 web/pom.xml:3",
        "log:api": "NEEDS_INDIRECTLY 2 pom.xml:9",
        "Java": "TARGETS 17 pom.xml:4",
    }
    assert found.needs("acme:top")["boot:starter"] == "build 3.2 pom.xml:2"


def test_gradle_in_kotlin_with_a_catalog_and_a_convention(manifests):
    found = manifests(
        {
            "settings.gradle.kts": 'include(\n  ":app",\n  // ":gone",\n  ":core:data-store")',
            "build.gradle.kts": "plugins {\n  alias(libs.plugins.boot) apply false\n}",
            "gradle/libs.versions.toml": """
                [versions]
                ok = "4.12"
                [libraries]
                ok-http = {module = "sq:okhttp", version.ref = "ok"}
                ok_io = {group = "sq", name = "okio", version = {strictly = "3"}}
                [bundles]
                io = ["ok_io"]
                [plugins]
                boot = {id = "org.boot", version = "3.2"}
            """,
            "buildSrc/src/main/kotlin/acme.java.gradle.kts": """
                dependencies { testImplementation("junit:junit:4") }
                if (name == "x") { dependencies { api("not:this:1") } }
            """,
            "app/build.gradle.kts": """
                plugins { id("acme.java") }
                kotlin { jvmToolchain(21) }
                dependencies {
                    implementation(projects.core.dataStore)
                    api(libs.ok.http) { exclude("not:this") }
                    ksp(libs.bundles.io)
                    constraints { api("not:that:1") }
                }
            """,
            "core/data-store/src/main/A.kt": "",
        }
    )
    assert found.needs("app") == {
        "*core/data-store": "runtime - app/build.gradle.kts:4",
        "sq:okhttp": "runtime 4.12 app/build.gradle.kts:5",
        "sq:okio": "build 3 app/build.gradle.kts:6",
        "junit:junit": "NEEDS_INDIRECTLY 4 buildSrc/src/main/kotlin/acme.java.gradle.kts:1",
        "Java": "TARGETS 21 app/build.gradle.kts:2",
    }
    assert found.needs("shop") == {"org.boot": "TARGETS 3.2 build.gradle.kts:2"}


def test_gradle_in_groovy_configured_from_the_root(manifests):
    found = manifests(
        {
            "settings.gradle": "include 'api',\n  'web'\nproject(':web').projectDir = file('apps/site')",
            "gradle.properties": "guavaVersion=33\nversion=1.1",
            "build.gradle": """
                ext { versions = [log: '2.0'] }
                def braces = ~/["{]/
                subprojects {
                  sourceCompatibility = JavaVersion.VERSION_1_8
                  dependencies { testImplementation group: 'junit', name: 'junit', version: '4' }
                }
                project(':api') { dependencies { api "org:log:${versions.log}" } }
            """,
            "api/build.gradle": "",
            "apps/site/build.gradle": """
                dependencies {
                  implementation project(path: ':api', configuration: 'shadow'),
                     "google:guava:$guavaVersion"
                  runtimeOnly computed()
                }
            """,
        }
    )
    shared = {"junit:junit": "NEEDS_INDIRECTLY 4 build.gradle:5", "Java": "TARGETS 1.8 build.gradle:4"}
    assert found.packages["api"]["version"] == "1.1"
    assert found.needs("api") == {"org:log": "runtime 2.0 build.gradle:7", **shared}
    assert found.needs("apps/site") == {
        "*api": "runtime - apps/site/build.gradle:2",
        "google:guava": "runtime 33 apps/site/build.gradle:3",
        **shared,
    }
    assert found.needs("shop") == {}
    assert [place.line for place in found.inventory.unresolved] == [4]


def test_a_helm_chart_is_known_by_its_publisher(manifests):
    found = manifests(
        {
            "charts/web/Chart.yaml": """
                name: web
                version: 1.10
                kubeVersion: ">=1.25"
                dependencies:
                  - {name: redis, version: 18.x, repository: "https://charts.other.com/stable"}
                  - {name: common, version: 1.0, repository: "file://../common"}
                  - {name: queue, version: 2.0, repository: "https://acme.github.io/shop"}
            """,
            **{f"charts/{name}/Chart.yaml": f"name: {name}" for name in ("redis", "common", "queue")},
        }
    )
    assert found.packages["web"]["version"] == "1.10"
    assert found.needs("web") == {
        "redis": "runtime 18.x charts/web/Chart.yaml:5",
        "*common": "runtime 1.0 charts/web/Chart.yaml:6",
        "*queue": "runtime 2.0 charts/web/Chart.yaml:7",
        "Kubernetes": "TARGETS >=1.25 charts/web/Chart.yaml:3",
    }


def test_terraform_modules_providers_and_states(manifests):
    found = manifests(
        {
            "app/main.tf": """
                provider "aws" { region = "${lookup(var.a, "}")}" }
                /* module "gone" { source = "../gone" } */
                locals { text = <<-END
                  module "quoted" { source = "../quoted"
                  END
                }
                module "store" {
                  settings = { source = "not/this/one" }
                  source   = "../modules/launch-template/"
                }
                module "eks" {
                  source  = "them/eks/aws"
                  version = "~> 20.0"
                }
                module "dns" { source = "git::https://me:pw@example.com/x/dns.git//zone?ref=v2" }
                data "tfe_outputs" "vpc" { workspace = "vpc-${var.environment}" }
                data "terraform_remote_state" "db" { config = { bucket = "b", key = "db.tfstate" } }
                data "terraform_remote_state" "no" { config = { bucket = "other", key = "db.tfstate" } }
            """,
            "app/versions.tf": """
                terraform {
                  required_version = "~> 1.5"
                  required_providers {
                    aws = { source = "hashicorp/aws", version = "~> 5.0" }
                    random = ">= 3"
                  }
                }
            """,
            "modules/launch-template/main.tf": "",
            "vpc/main.tf": 'terraform {\n cloud {\n workspaces { tags = ["vpc"] }\n }\n}',
            "db/main.tf": 'terraform {\n backend "s3" {\n bucket = "b"\n key = "db.tfstate"\n }\n}',
        }
    )
    assert found.needs("app") == {
        "*modules/launch-template": "runtime - app/main.tf:9",
        "them/eks/aws": "runtime ~> 20.0 app/main.tf:12",
        "git::https://example.com/x/dns.git//zone": "runtime v2 app/main.tf:15",
        "*vpc": "runtime - app/main.tf:16",
        "*db": "runtime - app/main.tf:17",
        "hashicorp/aws": "runtime ~> 5.0 app/versions.tf:4",
        "hashicorp/random": "runtime >= 3 app/versions.tf:5",
        "Terraform": "TARGETS ~> 1.5 app/versions.tf:2",
    }
