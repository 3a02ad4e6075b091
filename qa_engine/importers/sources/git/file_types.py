"""What a file's name says about it."""

import re

_EXTENSIONS = {
    "AsciiDoc": "adoc asciidoc",
    "C": "c h",
    "C#": "cs",
    "C++": "cc cpp cxx hh hpp",
    "CSS": "css less sass scss",
    "Clojure": "clj cljs",
    "Dart": "dart",
    "Dockerfile": "dockerfile",
    "Elixir": "ex exs",
    "Erlang": "erl",
    "Go": "go",
    "GraphQL": "gql graphql",
    "Groovy": "gradle groovy",
    "HCL": "hcl",
    "HTML": "htm html",
    "Haskell": "hs",
    "JSON": "json",
    "Java": "java",
    "JavaScript": "cjs js jsx mjs",
    "Kotlin": "kt kts",
    "Lua": "lua",
    "Makefile": "makefile mk",
    "Markdown": "markdown md mdx",
    "PHP": "php",
    "Perl": "pl pm",
    "PowerShell": "ps1",
    "Protobuf": "proto",
    "Python": "py pyi",
    "Rego": "rego",
    "Ruby": "rb",
    "Rust": "rs",
    "SQL": "sql",
    "Scala": "scala",
    "Shell": "bash sh zsh",
    "Solidity": "sol",
    "Svelte": "svelte",
    "Swift": "swift",
    "TOML": "toml",
    "Terraform": "tf tfvars",
    "TypeScript": "cts mts ts tsx",
    "Vue": "vue",
    "XML": "xml",
    "YAML": "yaml yml",
    "reStructuredText": "rst",
}
_LANGUAGES = {extension: language for language, listed in _EXTENSIONS.items() for extension in listed.split()}
_PROSE = re.compile(
    r".*\.(?:md|markdown|mdx|rst|adoc|asciidoc)(?:\.erb)?"
    r"|(?:readme|changelog|changes|licen[sc]e|notice|authors|contributing|copying)(?:\.txt)?"
)


def extension_of(file: str) -> str:
    """
    >>> [extension_of(file) for file in ("a/b.test.TS", "a.b/Makefile", ".gitignore")]
    ['ts', '', '']
    """
    stem, _, extension = file.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""


def language_of(file: str) -> str | None:
    name = file.rpartition("/")[2].lower()
    return _LANGUAGES.get(name if name in ("dockerfile", "makefile") else extension_of(file))


def is_prose(file: str) -> bool:
    return _PROSE.fullmatch(file.rpartition("/")[2].lower()) is not None
