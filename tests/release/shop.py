"""A small synthetic repository, the same to the hash each time that it is made."""

import os
import subprocess

ADA, BO = ("Ada Obi", "ada@shop.example"), ("Bo Lind", "bo@shop.example")
DECISION = """# 1. Use PostgreSQL for invoices

Date: 2025-02-03

## Status

Accepted

## Context

Invoices are kept in flat files.

## Decision

We will use PostgreSQL, because invoices need transactions.
"""
COMMITS = [
    (ADA, "2025-01-10", "Add invoices", {"src/billing/invoices.py": "TOTAL = 0\n", "README.md": "# Shop\n"}),
    (ADA, "2025-02-03", "Decide on a database", {"docs/adr/0001-use-postgresql.md": DECISION}),
    (BO, "2025-03-01", "Add search", {"src/search/index.py": "WORDS = {}\n"}),
    (ADA, "2025-03-09", "Round totals", {"src/billing/invoices.py": "TOTAL = 0.0\n"}),
    (BO, "2025-04-01", "Name owners", {"CODEOWNERS": "/src/billing/ @acme/payments\n/src/search/ bo@shop.example\n"}),
]


def make_shop(folder):
    def git(*arguments, **variables):
        settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "PATH": os.environ["PATH"]}
        subprocess.run(["git", *arguments], cwd=folder, env=settings | variables, check=True, capture_output=True)

    folder.mkdir()
    git("init", "--initial-branch", "main")
    git("remote", "add", "origin", "https://git.example/acme/shop.git")
    for (name, address), day, subject, files in COMMITS:
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        signature = {"NAME": name, "EMAIL": address, "DATE": f"{day}T12:00:00Z"}
        git("add", ".")
        git(
            "commit",
            "--message",
            subject,
            **{f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in signature.items()},
        )
    return folder
