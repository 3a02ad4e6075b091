"""Weighs a remark that has none of the usual forms, such as "Site search is Algolia" or "Zero dependencies, stdlib only".

No one cue is enough. The weights are set by hand, against the model-labelled sessions in benchmark/sentences/.
"""
# A pattern reads best on one line.
# ruff: noqa: E501

import re
from typing import NamedTuple

from qa_engine.agents import standing_forms as standing
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.memory.vocabulary import is_tool

ENOUGH = 2.5
_NAMES_A_TOOL = 0.75


class Cue(NamedTuple):
    example: str
    weight: float
    pattern: str  # verbose, and for any case unless it says otherwise
    most: int = 1  # how many different matches count


_CLAUSE = rf"(?:^|[.:;!]\ |,\ (?:so\ |and\ )?|\ so\ ){standing.OPENING}"
_NO_BARE_NOUN = r"(?!(?:the|an?|this|that|these|those|it|its|i|we|you|he|she|they|there|here|my|your|some\w*|both|what|which|now|then|still|not|one|\w+ing(?=\ (?:the|it|an?)\ ))\b)"
_VERB = r"(?:is|are|go(?:es)?|stays?|moves?|lives?|gets?|means?|must|will|ha(?:s|ve)\ to|wins?|runs?|comes?|happens?|takes?|counts?|starts?|lasts?|follows?|supports?|uses?|needs?|belongs?|(?:do|does)(?:n't|\ not)|never|always|only)"
UNIVERSAL = r"\b(?:always|never|ever|every\w*|each|all|any(?:thing|where|one)?|only|zero|throughout|whole|strictly|nothing|none)\b"

CUES = (
    Cue("agreed with product", 2.0, r"\b(?:agreed|decided|decision|chosen|chose|settled|official(?:ly)?|locked|signed\ off|sign-?off|mandat\w+|(?:hard|legal|firm)\ requirement|contractual\w*|non-?starter|ruled|vetoed|voted|approved\ by|deliberate\w*|on\ purpose|by\ design|out\ of\ scope|standardi[sz]\w+|convention|policy|the\ rule|final|for\ real)\b"),
    Cue("we looked at Koin and passed", 1.5, r"\b(?:we|and)\ (?:\w+\ )?(?:looked\ at|discussed|evaluated|considered|compared|weighed|trialled|passed|rejected|dropped)\b|\b(?:isn't|not|wasn't)\ worth\b|\blost\ out\b|\bwon\b|\bturned\ down\b"),
    Cue("Liquibase replaces Flyway", 2.0, r"\b(?:replaces|supersedes|takes\ over|we're\ (?:raising|lowering|changing)|(?:it's|is)\ gone|(?:being|been)\ replaced|retired|reversed|no\ longer|any\ ?more|moves?\ to|moving\ to|(?:is|are)\ (?:now\ )?called|renamed\ to|leaving|eol|end\ of\ life|deprecated|sunset)\b"),
    Cue("on every function", 1.0, UNIVERSAL, most=2),
    Cue("in this project", 1.5, rf"\b(?:this|the\ (?:whole|entire)|our)\ (?:{standing.PROJECT}|app|firmware|library|service|product|site|game|package)\b|\bacross\ (?:all|the)\b|\bin\ all\ \w+|\b(?:any|every)\ (?:other|session)\b|\baround\ here\b"),
    Cue("errors go to stderr", 1.5, rf"{_CLAUSE}{_NO_BARE_NOUN}(?:[\w./+\#`-]+\ ){{1,6}}?{_VERB}\b"),
    Cue("comments explain why", 1.5, rf"{_CLAUSE}(?:all\ |an?\ (?=\w+\ \w+\ \w+s\ ))?{standing.BARE_PLURAL}\ (?!(?:are|is|were|was|have|has|had|keep|seem|look|take|of|in|on|for|to|from|and|or|over|with|that|at|by|now|still|just|don't|do|can't|\w+(?:ing|ed|ly|s))\b)[a-z]+\ \w"),
    Cue("Finance set that", 1.5, r"\b(?:legal|security|finance|compliance|product|ops|audit\w*|accountants|marketing|design|management|board|ceo|cto|dpo|client|regulator|contract)\ (?:team\ )?(?:has\ |have\ )?(?:set|wants?|needs?|requires?|insists?|asked|demands?|confirmed|approved)\b"),
    Cue("in general I'd like", 2.0, r"\b(?:in\ general|generally|as\ a\ habit|by\ default|when\ in\ doubt|whatever\ you\ (?:touch|write|change)|i\ care\ about|keep\ to\ that|stick\ to|(?:and|it)\ (?:won't|never\ will)\ (?:be|change)|you\ keep\ \w+ing|in\ every\ (?:reply|answer|response|message))\b|,\ (?:every|each)\ time\b"),
    Cue("The ledger is on Postgres, it gives us transactions", 0.5, r"^(?:\S+\ ){2,}\S+[,.;]\ (?:\S+\ ){2,}"),
    Cue("minSdk is 26", 1.5, r"""\b(?:is|it's|are|be|stays?|remains?)\ (?:(?:now|officially|called|only|locked|fixed|set|capped|pinned|at|to|on|in|plain|just)\ )*(?:(?-i:[A-Z])\w|v?\d|["“`]|\w+[ _-]?case\b|lowercase|uppercase)"""),
    Cue("Sync conflicts: last write wins", 1.0, r"^(?!(?:error|warning|todo|bug|issue|task|next|question|result|output|status|now|also)\b)(?:[\w-]+\ ?){1,3}:\ \w"),
    Cue("we want compile-time errors", 1.0, r"\bwe(?:'re|\ are|'ll|\ will|'ve|\ have|\ don't|\ do|\ won't|\ (?!need|got|had|did|were|saw|should|could|might|can\b|just)[a-z]+(?<!ed)\b)|\bour\b|\bfor\ us\b"),
    Cue("commit messages should", 1.0, r"\b(?:must|should|ha(?:s|ve)\ to|required|not\ allowed|(?:do\ not|don't|never)\ want|please)\b"),
    Cue("that's what the budget is built on", 0.5, r"\b(?:because|since|that's\ (?:what|why|how|the)|otherwise|so\ that)\b|,\ (?:so|it's|it|they|we)\ |\.\ (?:it's|it|they|people|we)\ "),
    Cue("JSON, not resources", 0.5, r"\b(?:rather\ than|instead\ of)\b|,\ (?:we're\ )?not\ |[,.]\ no\ \w"),
    Cue("Playwright for e2e. That's the split", 2.0, r"[,.;]\ (?:so\ )?(?:that's|that\ is|this\ is)\ (?:our|the\ (?!one|bug|problem|issue|error|cause|culprit|fix|file|right|wrong|last|same|only|thing|part|weird)|an?\ (?:\w+\ )?(?:requirement|must|given|hard))"),
    Cue("It is SQS. Kafka was overkill", 1.5, r"[,.;]\ [^,.;]*\b(?:overkill|too\ (?:heavy|pricey|expensive|complex|risky|much)|killing\ us|is\ (?:plenty|enough)|burn(?:ed|t)|bit(?:ten)?\ us|confirmed|is\ happy\ with|couldn't\ (?:give|do|handle))\b"),
    Cue("iOS 16 and later", 2.0, r"\d\ (?:and|or)\ (?:later|up|newer|above|higher)\b|\bsource\ of\ truth\b|\bas\ of\ this\b|\b(?:default|minimum|maximum|max)\ (?:\w+\ ){1,2}is\b"),
    Cue("Keys are flat. Don't nest them", 1.0, r"[,.;]\ (?:so\ )?(?:don't|do\ not|no\ (?!idea|luck|rush)|never)\b|^i\ (?:hate|can't\ stand|dislike)\ "),
    Cue("is now", 0.5, r"\b(?:is|are)\ now\b|\bnow(?:[,.]|$)"),
    Cue("the build is broken", -2.0, rf"^[^,.;]*?{standing.COMPLAINT}"),
    Cue("tests are green", -3.0, r"^[^,.;]*?\b(?:is|are|'s|'re)\ (?:all\ |now\ |not\ |really\ |very\ |so\ )*(?:(?!moving|using|staying|going)\w+ing\b|green|red|down|up\b|back|done|good|great|right|correct|ready|gone|fixed(?!\ at)|mis\w+|working|happy|off\b|null|none|zero|undefined|nan|[45]\d\d\b)|\b(?:pass(?:es|ed)?|works?|match(?:es)?)(?:\ now)?(?:[,.!]|$)"),
    Cue("coverage is 81% now", -1.5, r"^\W*(?:\w+\ ){1,2}is\ (?:in\ \d|v?[\d.]+%?(?:\ now)?\W*$)"),
    Cue("it never renders", -2.0, rf"^{standing.OPENING}(?:it(?!'s\ (?-i:[A-Z]))|nothing\ (?:is|was|happens)|that|this|there|my|he|she|they|i(?!\ (?:do\ not|don't|never|always|want|prefer|like|hate|dislike|can't\ stand)))\b"),
    Cue("the boss faces the player", -0.5, rf"^{standing.OPENING}the\ "),
    Cue("was down yesterday", -1.5, r"^[^,.;]*?\b(?:was|were|had|got|did(?:n't)?|went|yesterday|last\ night|earlier|just)\b"),
    Cue("coverage is 81% after that", -1.5, r"\b(?:up\ from|down\ from|so\ far|on\ my\ machine|locally|in\ the\ (?:logs?|output|screenshot)|expected|should\ be\ \d|after\ (?:that|the|your)|getting|seeing|shows?|returns?|says)\b"),
)  # fmt: skip


def weight_of(text: str) -> float:
    """
    >>> weight_of("Site search is Algolia.") >= ENOUGH > weight_of("Site search is broken again.")
    True
    """
    weight = _NAMES_A_TOOL * min(len(set(filter(is_tool, tokens_of(text)))), 2)
    for cue in CUES:
        found = {match[0].lower() for match in re.finditer(cue.pattern, text, re.VERBOSE | re.IGNORECASE)}
        weight += cue.weight * min(len(found), cue.most)
    return weight
