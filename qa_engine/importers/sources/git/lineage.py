"""Which of today's files each commit changed, following renames."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from qa_engine.importers.sources.git.log import Commit


@dataclass(slots=True, eq=False)
class Lineage:
    """One file, under all the paths that it has had."""

    created_by: str | None  # None if that commit is not to be seen
    today: list[str] = field(default_factory=list)  # two paths, if two branches renamed it differently


@dataclass
class Lineages:
    changed: dict[str, list[tuple[Lineage, str]]]  # by commit, with the status of each change
    renamed: dict[str, str]  # today's path, by a path that is gone


def follow_renames(commits: Iterable[tuple[str, Commit]], files: Container[str]) -> Lineages:
    """`commits` come parents first. A file that is deleted and added again is one file, as for `git log --follow`."""
    current: dict[str, Lineage] = {}
    # A branch that was cut before a rename goes on changing the file under its former path.
    former: dict[str, Lineage] = {}
    changed: dict[str, list[tuple[Lineage, str]]] = defaultdict(list)
    for commit, facts in commits:
        is_doubtful = facts.may_hide_renames()
        for status, path, before in facts.changes:
            if before:
                lineage = current.pop(before, None) or former.get(before) or Lineage(None)
                current[path] = former[before] = lineage
            elif path in current:
                lineage = current[path]
            elif status != "A" and path in former:
                lineage = former[path]
            else:
                lineage = current[path] = Lineage(commit if status == "A" and not is_doubtful else None)
            changed[commit].append((lineage, "R" if status == "A" and is_doubtful else status))
    lineages = former | current
    for path, lineage in lineages.items():
        if path in files:
            lineage.today.append(path)
    return Lineages(
        changed, {path: each.today[0] for path, each in lineages.items() if each.today and path not in files}
    )
