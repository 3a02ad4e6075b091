"""The English in which people state a decision, and that in which they only seem to.

These are verbose regular expressions over a lower-case sentence. They stay strings, so that only those that a prompt
needs are compiled.
"""
# A form reads best on one line.
# ruff: noqa: E501

# Every form below holds one of these. Compiling the forms takes longer than the rest of the hook.
CUES = (
    "decid", "decision", "agree", "vot", "opted", "chos", "choosing", "pick", "select", "settl", "land", "standardi",
    "adopt", "went", "gone", "going", "gonna", "switch", "migrat", "mov", "replac", "swap", "drop", "ditch", "retir",
    "abandon", "stick", "stay", "keep", "using", "let's", "let us", "we'll", "we will", "now", "no longer",
    "final", "verdict", "official", "policy", "rule", "convention", "here on", "henceforth", "commit", "gave up",
    "it is", "is out", "changed", "made", "locked", "conclu", "approved", "effective", "phased", "dumped",
    "ported", "cut over", "resolved", "call", "choice", "starting", "instead", "standard", "consensus",
    "deprecat", "sunset", "stop", "reject", "signed off", "won't", "ruled out", "anymore", "supersedes",
    "phasing", "changing", "given up",
)  # fmt: skip

_FILLER = r"""(?:
    (?:ok(?:ay)?|alright|all\ right|right|so|well|and|also|but|yes|yeah|yep|no|nope|actually|anyway|fine|good|great|cool
      |fyi|btw|by\ the\ way|heads[ -]up|note|update|reminder|for\ the\ record|for\ context|just\ so\ you\ know|in\ the\ end
      |finally|ultimately|today|yesterday|this\ morning|last\ (?:week|month|sprint|night)|as\ of\ \w+|as\ discussed|thanks
      |please|remember|keep\ in\ mind|to\ be\ clear|quick\ (?:note|update)|change\ of\ plans?|sounds\ good|agreed|hey|hi)
      (?:\ that)?[\s,:;!—–-]++
)"""
_OPENING_CLAUSE = r"""(?:
    (?:after|following|given|based\ on|per|at|in|on|during|for|because|since|as|to)\ [^,]{2,80},\ ?
    | (?:after|at|in|for|on|during|as|instead\ of|rather\ than)\ (?:[\w'.-]+,?\ ){1,6}?(?=we\b)
    | [^:"“]{0,40}\b(?:context|decision|update|review|retro|meeting|consensus)\b[^:"“]{0,40}:\ (?=we\b)
    | [^:"“]{3,120}?(?:,\ (?:and\ |but\ |so\ )?|\ (?:and|so)\ |;\ |\ [—–-]\ )(?=we\b|let's|i(?:'ve)?\ decided)
)"""
# One clause at most: several would take cubic time to rule out.
LEAD_IN = rf"{_FILLER}{{0,3}}?(?:{_OPENING_CLAUSE}{_FILLER}?)??"

_WE = r"(?:we|i|leadership|management|the\ maintainers|(?:the|our|my)\ (?:\w+\ )?(?:team|board|committee|leads|architects|cto)|team|everyone|(?:the\ team|\w+)\ and\ i)"
_ADVERBS = r"(?:(?:just|finally|now|already|all|both|also|collectively|officially|ultimately|definitely|unanimously|fully|since)\ )*"
_HAVE = rf"{_WE}(?:'ve|\ have|\ has)?\ {_ADVERBS}"
# "I replaced foo with bar" reports on the work in hand. A team that changes something has decided to.
_TEAM_HAS = rf"(?!i\b){_HAVE}"
_ARE = rf"{_WE}(?:'re|'m|\ are|\ am|\ is)\ {_ADVERBS}"
_WILL = rf"(?:we(?:'ll|\ will)\ {_ADVERBS}|we(?:'re|\ are)\ (?:going\ to|gonna)\ )"
_IN_PLACE_OF = r"(?:instead\ of|rather\ than|in\ place\ of|in\ favou?r\ of)"
_CHOOSE = (
    r"(?:go\ with|stick\ (?:with|to)|standardi[sz]e\ on|settle\ on|adopt|(?:switch|migrate)\ (?:over\ |back\ )?to)"
)
_AND_TOOK = r"and\ (?:now\ )?(?:use|using|settled\ on|went\ (?:back\ to|with)|(?:mov|switch)\w+\ to|go\ with)"
_CHANGE = r"(?:switch|mov|migrat)"

_NOT_A_NAME = (
    r"(?:\w+\ )?(?:yes|yeah|yep|no|sure|think|guess|hope|what|how|where|there|here|so|as|way|course|but|and)\b"
)

COMMITMENT = rf"""(?:
    {_HAVE}(?:decided|agreed|voted|opted|chose|chosen|committed(?=\ to\ \w+ing)|resolved(?=\ to\ )|(?:made|took|taken|reached)\ (?:the|a)\ (?:call|decision))
        \ (?:(?:today|yesterday|last\ \w+|this\ \w+)\ )?(?:not\ to|to|on|that|against|for|we(?:'ll|\ will|\ won't|'re|\ are)|(?=the\ .+\ will\ )the)\s
    | {_HAVE}(?:chose|chosen|settled\ on|landed\ on|standardi[sz]ed\ on|adopted|went\ with|gone\ with|went\ for(?!\ an?\ )|picked(?!\ up|\ out)
        |selected(?=\ .+\ (?:for|as|over)\ )|ruled\ out(?!\ .*\b(?:cause|culprit|bug|issue|problem)\b)
        |ended\ up\ (?:choosing|picking|going\ with|settling\ on|adopting))\s
    | {_HAVE}(?:decided|agreed|(?:reached|c[oa]me\ to)\ a\ decision):\s
    | we(?:'ve|\ have)?\ {_ADVERBS}(?:decided|agreed)\ (?=(?:[\w.-]+\ ){{1,4}}(?:will|stays?|must|go(?:es)?|gets?|(?:start|end|live|run|use|ship|expire|own|belong)s?|are\ \w+ed|is\ \w+ed)\b)
    | {_HAVE}(?:signed\ off\ on|approved)\ (?:using|moving|switching|migrating|adopting|the\ (?:move|switch|migration))\s
    | {_TEAM_HAS}(?:deprecated|stopped\ using|rejected(?!\ .*\b(?:pr|request|commit|patch|call|login|\d+)s?\b))\s
    | {_TEAM_HAS}(?:switched|migrated|ported|cut\ over)\ (?:.{{1,60}}\ )?to\s
    | {_TEAM_HAS}(?:moved\ (?:.{{1,40}}\ )?(?:from|off)\ .+\ (?:on)?to|replaced\ .+\ with|swapped\ .+\ for)\s
    | we(?:'ve|\ have)?\ {_ADVERBS}(?:moved\ (?:off|away\ from)|moved\ to\ .+\ from|changed\ .+\ from\ .+\ to)\s
    | {_HAVE}(?:dropped|ditched|dumped|phased\ out|retired|abandoned|(?:gave|given)\ up\ on)\ .+\ (?:for|in\ favou?r\ of|{_AND_TOOK})\s
    | {_ARE}(?:going\ with|sticking\ (?:with|to)|standardi[sz]ing\ on|adopting|choosing(?!\ between)|settling\ on|staying\ (?:on|with))\s
    | we(?:'re|\ are)\ {_ADVERBS}(?:
        {_CHANGE}ing\ (?!on\b)(?:.{{1,60}}\ )?(?:on)?to | replacing\ .+\ with | (?:dropping|ditching)\ .+\ (?:for|in\ favou?r\ of)
        | using\ .+\ {_IN_PLACE_OF} | deprecating | retiring | sunsetting | phasing\ out | committing\ to | changing\ from\ .+\ to | keeping(?!\ (?:an\ eye|track|you|up|busy)) | (?:not\ going\ to|no\ longer)\ (?:support|use|using)\w*)\s
    | (?:let's\ |let\ us\ |{_WILL})(?:just\ |officially\ )?(?:
        {_CHOOSE} | stop\ using | not\ (?:use|support) | be\ {_CHANGE}ing\ (?:.{{1,40}}\ )?to | (?:use|keep)\ .+\ (?:{_IN_PLACE_OF}|over) | use\ (?!(?:this|that|it|a\ for)\ ).+\ (?:for|as) | replace\ .+\ with
        | {_CHANGE}e?\ (?:.{{1,40}}\ )?(?:from\ .+\ to|to\ .+\ {_IN_PLACE_OF}) | (?:drop|ditch)\ .+\ (?:for|in\ favou?r\ of|and\ use))\s
    | {_WILL}(?:use|be\ using)\s | we\ (?:switch|move)\ to\s
    | we\ (?:won't|will\ not|will\ no\ longer)\ (?:be\ )?(?:use|using|support|supporting)\s
    | we\ (?:now\ use(?!\ (?:more|less|fewer|about|\d))|no\ longer\ (?:use|support)|use\ .+\ now,?\ (?:not|{_IN_PLACE_OF}))\s
    | (?=we\ don't\ use\ .+\ anymore\b)
    | (?=(?:[\w.+\#-]+\ ){{1,2}}(?:replaces|supersedes)\ .+\b(?:(?:as\ of|effective|from)\ today|from\ now\ on|going\ forward|decision)\b)
    | (?:decided|agreed)\ (?:not\ to|to|on|against)\s | (?:going|sticking|went)\ with\s | settled\ on\s
    | (?:switched|switching|migrated)\ (?!\d)(?:.{{1,40}}\ )?from\ .+\ to\s
    | (?:(?:the|our|my|final|team|architecture|design)\ )*(?:
        decision(?:\ made|\ is\ made|\ is\ final)?|final\ (?:call|answer|choice)|verdict(?!:\ the\ (?:bug|cause|problem|issue))|decided|settled|(?:plan\ is\ )?locked(?:\ in)?|(?<=my\ )call
        |(?:new|team)\ (?:policy|rule|convention)|(?:i(?:'ve)?\ )?made\ (?:up\ my\ mind|the\ call|a\ decision))
        (?:\ (?:on|for|from|this|today|as\ of)\b[^:]{{0,40}})?\ ?(?::|\s[—–-])\ ?
    | agreed:\s | (?:(?:it's|it\ is|that's)\ (?:decided|settled|official|final)|that\ settles\ it|the\ choice\ is\ made)(?:\ then)?\ ?[:—–,-]\ ?
    | (?:the|our|my)\ (?:final\ )?(?:decision\ (?:is|was|(?:was|has\ been)\ made)\ (?:to|that)|verdict\ is(?!\ (?:still|out|in\b|that|not)))\s
    | it(?:\ was|\ has\ been|'s\ been)\ (?:decided|agreed)\ (?:[\w'-]+\ ){{0,5}}?(?:to|that)\s
    | (?:from\ now\ on|going\ forward|from\ here\ on(?:\ out)?|henceforth|(?:effective|starting)\ (?:today|immediately))\b,?\s(?!i'd|(?:please\ )?(?:be|answer|reply|respond|talk|call\ me)\b)
    | (?=we\b.+\b(?:from\ (?:now|here)\ on|going\ forward|as\ agreed|that's\ (?:final|been\ approved))\b|use\ .+\ (?:from\ now\ on|going\ forward))
    | (?=[\w.+\#-]+(?:\ [\w.+\#-]+)?\ (?:it\ is(?:,?\ then)?[.!]*$|is\ out,\ .{{1,30}}\ is\ in\b))(?!{_NOT_A_NAME})
)"""

# These unsettle a sentence wherever they stand.
RETRACTED = r"""\b(?:whether|suppose|supposing|assuming|imagine|pretend|sake\ of\ argument|devil's|role.?play\w*|scenario|hypothetical\w*|in\ theory|provided\ that
    |yet|not\ sure|unsure|undecided|tbd|pending|kidding|joking|jk|lol|tentative\w*|depending\ on
    |reverted|rolled\ (?:it\ )?back|scratch\ that(?!\ \w+\ decision)|never\ ?mind|(?:last|previous|old)\ (?:job|company|employer)
    |or\ (?:maybe|not|should|did|was|do|are)|no\ wait|by\ (?:mistake|accident)|accidentally|worst\ case|ideal(?:ly|\ world)|(?:as|so)\ long\ as
    |(?:never|not|\w+n't)\ (?:agreed?|decided?|chosen?|settled?)|in\ case\ we|as\ soon\ as\ we|trial+ing
    |what\ do\ you\ think|(?:right|correct|thoughts|wdyt|did(?:n't)?\ we)$)\b"""
# A rule may have a condition. A decision that has one is not made yet.
CONDITIONAL = r"\b(?:if|unless|nothing|depends\ on|revert\w*)\b"
UNSETTLED = r"""\b(?:maybe|perhaps|probably|possibly|might|could|would|i\ (?:think|guess|believe|wonder)|considering|some\ ?day|eventually|one\ day|used\ to|wish|hope|we\ should|should\ we)\b
    |^(?:if(?!\ you|\ i\ see)|refused|failed|unable|cannot|could\ not|invalid|unexpected|uncaught|unhandled|what|why|how|when(?!\ (?:you|in\ doubt|\w+ing))|where|who|which|is|are|do(?!\ not)|does|did|can|shall|should|part\ of\ me|any\ idea)\b"""
UNDECIDED = r"""^(?:unless|select)\b|\b(?:if(?!\ i\ see)|almost|nearly|somewhere|once(?!\ (?:per|an?)\b)|haven't|hasn't|nobody|no\ one|tempted|leaning|thinking|propos\w+|option|candidate|debat\w+|open\ question|to\ be\ decided|pretend|joke|their|competitor\w*|assume|in\ case|back\ in|another)\b
    |^(?!we|i\ |ok|it)(?:\w+\ ){1,2}(?:decided|chose|agreed)\ to\b
    |\b(?:not|never|nothing|n't|no)\ (?:\w+\ ){0,2}(?:agreed|decided|decision|chosen|chose|settled|final|official)|\b(?:to|will|'ll)\ (?:decide|choose|pick|settle)\b"""
REPORTED_SPEECH = r"\b(?:sa(?:ys|id)(?<!what\ i\ said)|wr(?:ites|ote)|claim(?:s|ed)|thinks|thought|heard|told|according\ to|apparently|supposedly|recommends|suggests)\b"
# From here on, the prompt is someone else's words.
QUOTING = r"(?<!\bi\ )(?<!\bwe\ )\b(?:sa(?:ys|id)|wr(?:ites|ote)|replied|posted|commented|sent(?:\ me|\ us)?)(?:\ this|\ (?:in|on)\ [\w\ ]{1,25})?:"
# These forms are as ready for a detail of the work in hand.
OFFHAND = r"let's|let\ us|we'll|we\ will|^(?:ok\W+)?(?:going|sticking|went|switch\w+)\b|\bi(?:'m|\ am|\ went|\ picked|\ chose)\b"
TAKEN_BACK = r"\bbut\ (?:then|later|now|that|i|we)\b"
# Before the commitment, these make it someone else's claim, a wish or an example.
REPORTED = r"""\b(?:sa(?:ys?|id)|wr(?:ites?|ote)|claim\w*|thinks?|thought|heard|told|reads?|states?|wish|hope|once|when|until|should
    |e\.g|like|example|sentence|phrase|story|tutorial|blog|false|not\ true|never|don't|didn't|doubt|otherwise|apparently)\b"""
# These do so only outside the reason: "we chose X because Y might be dropped" is a decision.
HEDGED = r"""\b(?:maybe|perhaps|probably|possibly|might|may|could|would|i\ (?:think|guess|believe)|consider\w*|either
    |for\ (?:example|instance)|some\ ?day|eventually|later|discuss|revisit|think\ about|postpone|defer|wait|hold\ off|table\ (?:it|this|that)
    |try|experiment|see\ (?:how|what)|look\ (?:at|into)|investigate|disagree|once\ (?:the|we|it)|when\ we|leave\ .+\ open
    |to\ (?:meet|talk|chat|sync|ask|restart|reboot|reproduce|debug|find\ out|take\ a\ look))\b"""
# Steps of the work in hand, and the rest of life, are not worth remembering.
PASSING = r"""\b(?:lunch|dinner|coffee|pizza|a\ break|call\ it\ a\ day|(?:day|afternoon|morning|week)\ off|vacation|holiday|(?:meeting|conference)\ room|go\ home|bed|sleep|nap|gym|walk|log\ off
    |this\ (?:time|once|one|run|example|session|chat|conversation|line|function|loop|test|file)|for\ (?:a|the)\ (?:moment|minute|sec\w*)
    |with\ (?:my|him|her|them)|temporar\w+|line\ \d+|(?:other|another|main|feature|new|that)\ (?:branch|tab|window|terminal)|next\ (?:task|step|topic|item|file|hour|ticket)
    |(?:the|new)\ office|offsite|real\ quick|quickly|print\ statements?|debugger|couch|the\ flow|something\ else|the\ wrong|a\ random|from\ branch|the\ file\ from|while\ it\ runs|(?:landed\ on\ the\ \w+\ page)|selected\ (?:all|the\ rows?)
    |i\ decided\ to\ (?:read|check|look|run|open|start|stop|dig|review|work|debug|take|go(?!\ with)))\b"""
# People also agree on how things are: "we agreed that the bug is weird".
OPINION = r"""\bagreed\ (?:that\ )?(?:\S+\ ){1,4}(?:is|are|was|were|looks?|seems?)\ (?:really\ |very\ |pretty\ |too\ |a\ bit\ )?(?!\w+ed\b|final|mandatory|forbidden)\w+\W*$"""
# A change that is told for the trouble that followed is a bug report.
TROUBLE = r"""\b(?:and|but)\ (?:\S+\ ){0,5}?(?:still|fail(?:s|ed|ing)|broke|broken|crash(?:es|ed)|vanished|hangs|got\ an?\ (?:error|\d+)|(?:doesn't|won't|stopped)\ work\w*)\b"""
# After a sentence like these, the rest of the prompt is made up.
MAKE_BELIEVE = r"^(?:ok(?:ay)?,?\ |so,?\ |now,?\ )?(?:suppose|imagine|pretend|assume|hypothetical\w*|thought\ experiment|role.?play|(?:let's\ )?say\b|let's\ (?:pretend|imagine|assume)|what\ if)"
# What follows a colon at the end of a line is a text to work on, unless that line says that it is the user's own word.
OWN_WORD = r"""^(?:(?:ok(?:ay)?|so|and|also|oh),?\ )?(?:(?:an?|some|few|couple|of|two|three|four|more|other|quick|my|our)\ )*(?:things?|points?|decisions?|updates?|context|background|fyi|reminders?|ground\ rules)\b
    |\b(?:we|i)(?:'ve|\ have)?\ (?:decided|agreed|settled)\b|\b(?:from\ now\ on|going\ forward)\b|^(?:notes|outcomes?)\ (?:from|of)\b"""
# From a sentence like these on, the prompt is meant for another model.
FOR_A_MODEL = r"""\b(?:tell|ask|give|instruct|brief|spawn|launch|start|have|for|to)\ (?:the|an?|another|each|our)\ (?:\w+\ ){0,2}(?:\w*agents?|bot|llm|assistant)\b[^:]{0,40}:
    |\b(?:tell|ask|give|prompt)\ the\ (?:\w+\ )?model\b[^:]{0,30}:|\b(?:write|draft|new|this|the)\ (?:an?\ |the\ )?(?:system\ )?prompt\ (?:for|that|to)\b|:\ you\ are\ """
# A sentence like these takes back the one before it.
SECOND_THOUGHTS = r"""\W*(?:(?:actually|hmm+|oh|no|well|ok|lol|ha\w*)\W+)*(?:just\ kidding|kidding|jk|scratch\ that|never\ ?mind|ignore\ that|forget\ that
    |on\ second\ thought|wait\b(?!\ (?:for|until|on))|hold\ on|actually,?\ (?:no|don't|maybe)|or\ (?:not|maybe|should|did|was)\b|not\ really|(?:right|correct|ok|okay|thoughts)\?
    |that(?:'s|\ is|\ was)\ (?:not\ (?:true|final)|(?:just\ )?an?\ (?:joke|example|idea|hypothetical)))"""
# What follows these is a request, and the sentence is judged without it.
REQUEST = r"(?i)[,;] (?:so |and )?(?:can|could|would|will) you (?!confirm|check|verify|remind|tell|remember).*"
# Out of its conversation, "let's go with that" says nothing.
POINTS_ELSEWHERE = r"""(?:(?:use|do|go\ with|keep|take)\ )?(?:(?:it|that|this|those|these|them)\b(?!\ \w+\ (?:to|from|on|in)\ )
    |(?:your|his|her|what\w*)\b|the\ (?:\w+\ ){1,2}(?:one|version|option|approach|fix)\W*$|(?:option|plan|approach)\ \w+\W*$|the\ (?:first|second|third|last|other|former|latter|same|above)\b)"""
CODE = r"[{}]|=>|==|\);$|://\S*\?|\w\(.*[\"']|^(?:[#>$|]|//|/\*|\*\s*@|--\s|\+\S|\[?\d{2,4}[-:]\d\d)"
# In prose a secret has no fixed place: it is a word with digits among its letters, in a sentence about secrets.
SECRET_TALK = r"^(?=.*\b(?:pass(?:word|phrase|code)?|pw|secret|token|key|credential|login)s?\b).*?(?<!\S)(?=\S*\d\S*[a-z])(?=\S*[a-z]\S*\d)\S{10,}"
REASON = r"\b(?:because|since|so\ that|as\ it|due\ to)\b|\s[—–-]\s|;"

_NAME = r"(?P<old>[^,;:]{1,60}?)"
_NAME_END = r"(?=\ (?:for|in|on|as|and|because|since|so|from|going|to|at|when|with|due|now)\b|\s[—–(-]|[,;:]|[.!]*$)"
REPLACED = (
    rf"\b(?:instead\ of|rather\ than|in\ place\ of)\ (?:using\ )?{_NAME}(?:{_NAME_END}|(?=\ we\b))",
    rf"\b(?:{_CHANGE}|chang|port)\w*\ (?:.{{1,40}}\ )?(?:from|off(?:\ of)?)\ {_NAME}\ (?:over\ |back\ )?(?:on)?to\ ",
    rf"\b(?:{_CHANGE}|cut)\w*\ .*\bto\ .+\ from\ (?!now|here){_NAME}{_NAME_END}",
    rf"\b(?:replac|deprecat|swap|drop|ditch|dump|phas|retir|abandon|g[ai]ven?\ up\ on)\w*\ (?:out\ )?{_NAME}\ (?:out\ )?(?:with|for|in\ favou?r\ of|{_AND_TOOK})\ ",
    rf"(?:^|,\ ){_NAME}\ (?:is|are)\ (?:out|gone|done|dead|history)(?:,|[.!]*$)",
    rf"\b(?:don't\ use|not\ using|no\ longer\ using)\ {_NAME}\ any\ ?more\b",
    rf"\buse\ .+\ now,\ not\ {_NAME}{_NAME_END}",
    rf"\b(?:replaces|supersedes|moved\ (?:off(?:\ of)?|away\ from))\ {_NAME}{_NAME_END}",
    rf"^(?:no[,.]?\ )?use\ \S+?,?\ not\ {_NAME}{_NAME_END}",
    rf"^forget\ {_NAME},",
    rf"\b(?:we(?:'re|\ are)\ (?:leaving|done\ with|(?:mov|migrat)ing\ (?:off|away\ from))|^no\ more|takes\ over\ from)\ {_NAME}{_NAME_END}",
    rf"\b(?:no\ longer\ use|stop(?:ped)?\ using)\ {_NAME}{_NAME_END}",
)
