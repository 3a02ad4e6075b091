"""Model-written question forms that start at one named node and follow a path from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Form:
    """`path` is the starting label, then steps; ":Label" after a step keeps that label only.

    `wordings` are parted by "|", and `{}` stands for the starting node. `gives` is "nodes", "count" or a property.
    A form of the kind "no_evidence" is asked about nodes from which the path leads nowhere.
    """

    kind: str
    path: str
    wordings: str
    gives: str = "nodes"
    where: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


_OPEN = {"status": ("open", "in_progress")}

# fmt: off
FORMS = (
    Form("lookup", "Project <OWNS", "Who owns {}?|Who are the owners of {}?"),
    Form("lookup", "Project <WORKS_ON", "Who works on {}?|Which people work on {}?"),
    Form("lookup", "Team <MEMBER_OF", "Who is on {}?|List the members of {}."),
    Form("lookup", "Person REPORTS_TO", "Who does {} report to?|Who is {}'s manager?"),
    Form("lookup", "Ticket ASSIGNED_TO", "Who is {} assigned to?|Who is the assignee of {}?"),
    Form("lookup", "Project HAS_DECISION", "Which decisions were made for {}?|What decisions does {} have?"),
    Form("attribute", "Project", "What is the status of {}?|What is {}'s status?", "status"),
    Form("attribute", "Person", "When did {} join?|What is {}'s start date?", "joined"),
    Form("history", "Decision <SUPERSEDES", "What replaced {}?|Which decision superseded {}?"),
    Form("history", "Decision SUPERSEDES", "What did {} replace?|Which decision did {} supersede?"),
    Form("count", "Project <FOR_PROJECT", "How many open tickets does {} have?", "count", _OPEN),
    Form("count", "Team OWNS <WORKS_ON", "How many people work on projects owned by {}?", "count"),
    Form("count", "Person MEMBER_OF OWNS <REFERENCES",
         "How many documents reference the projects that {}'s team owns?", "count"),

    Form("two_hop", "Project <OWNS:Team <LEADS",
         "Who leads the team that owns {}?|Who is the lead of the team that owns {}?"),
    Form("two_hop", "Project <OWNS:Team <MEMBER_OF",
         "Who is on the team that owns {}?|Who are the members of the team that owns {}?"),
    Form("two_hop", "Person MEMBER_OF OWNS", "Which projects does {}'s team own?|What does the team of {} own?"),
    Form("two_hop", "Person REPORTS_TO REPORTS_TO", "Who is {}'s manager's manager?|Who does {}'s manager report to?"),
    Form("two_hop", "Ticket RESOLVED_BY MEMBER_OF", "Which team is the person who resolved {} on?"),
    Form("two_hop", "Ticket FOR_PROJECT <OWNS", "Who owns the project that {} is for?|Who owns {}'s project?"),
    Form("two_hop", "Ticket <BLOCKS ASSIGNED_TO", "Who is assigned to the tickets that block {}?"),
    Form("two_hop", "Decision DOCUMENTED_IN <AUTHORED", "Who wrote the document that records {}?"),
    Form("two_hop", "Decision MADE_BY MEMBER_OF", "Which teams are the people who made {} on?"),
    Form("two_hop", "Project <REFERENCES <AUTHORED",
         "Who wrote the documents that reference {}?|Who are the authors of the documents referencing {}?"),
    Form("two_hop", "Project <DISCUSSES <PARTICIPATED_IN", "Who participated in the threads that discuss {}?"),
    Form("two_hop", "Topic <ABOUT:Ticket RESOLVED_BY",
         "Who resolved tickets about {}?|Who fixed the tickets about {}?"),
    Form("two_hop", "Team OWNS <FOR_PROJECT", "Which open tickets are for projects owned by {}?", where=_OPEN),
    Form("two_hop", "Project <OWNS:Team <LEADS", "When did the lead of the team that owns {} join?", "joined"),
    Form("two_hop", "Document <AUTHORED REPORTS_TO", "Who do the authors of {} report to?"),

    Form("deep_hop", "Project <OWNS:Team <LEADS REPORTS_TO", "Who does the lead of the team that owns {} report to?"),
    Form("deep_hop", "Ticket FOR_PROJECT <OWNS:Team <LEADS",
         "Who leads the team that owns the project that {} is for?"),
    Form("deep_hop", "Ticket ASSIGNED_TO MEMBER_OF <LEADS", "Who leads the team of the person that {} is assigned to?"),
    Form("deep_hop", "Person MEMBER_OF OWNS <FOR_PROJECT RESOLVED_BY",
         "Who resolved tickets for the projects that {}'s team owns?"),
    Form("deep_hop", "Project DEPENDS_ON+ <OWNS:Team <LEADS",
         "Who leads the teams that own the projects that {} depends on?"),
    Form("deep_hop", "Decision <HAS_DECISION <OWNS:Team <MEMBER_OF",
         "Who is on the team that owns the project that has {}?"),
    Form("deep_hop", "Topic <ABOUT:Document <AUTHORED MEMBER_OF",
         "Which teams are the authors of documents about {} on?"),

    Form("transitive", "Project DEPENDS_ON+", "What does {} depend on?|What are the dependencies of {}?"),
    Form("transitive", "Project <DEPENDS_ON+", "What depends on {}?|Which projects depend on {}?"),
    Form("transitive", "Project <DEPENDS_ON+ <OWNS:Team", "Which teams own projects that depend on {}?"),
    Form("transitive", "Person REPORTS_TO+", "What is {}'s management chain?|Who is above {}?"),

    Form("no_evidence", "Project <OWNS", "Who owns {}?|Who is the owner of {}?"),
    Form("no_evidence", "Project DEPENDS_ON", "What does {} depend on?"),
    Form("no_evidence", "Project", "When does {} launch?|What is the launch date of {}?", "launch"),
    Form("no_evidence", "Ticket RESOLVED_BY", "Who resolved {}?|Who fixed {}?"),
    Form("no_evidence", "Ticket ASSIGNED_TO REPORTS_TO", "Who is the manager of the person that {} is assigned to?"),
    Form("no_evidence", "Person <REPORTS_TO", "Who reports to {}?|How many people report to {}?"),
    Form("no_evidence", "Decision <SUPERSEDES", "What replaced {}?"),
)
# fmt: on

# Each asks for something that the schema has no word for, or adds a condition that the graph cannot check.
OUT_OF_SCOPE = (
    ("Person", "What is {}'s salary?|When is {}'s birthday?|Is {} on holiday this week?"),
    ("Project", "How much does {} cost to run?|How much revenue did {} earn?|Will {} ship on time?"),
    ("Project", "Who works part-time on {}?|Who secretly owns {}?|Which contractors work on {}?"),
    ("Team", "Who is the happiest person on {}?|Which members of {} speak French?"),
)
