"""The English in which people lay down a rule, and that in which they speak of the work in hand.

These are verbose regular expressions over a lower-case sentence. Most are features of the capture model, which weighs them.
"""
# A form reads best on one line.
# ruff: noqa: E501

# A rule may stand after one of these, which is not a part of it.
OPENING = r"""(?:(?:ok(?:ay)?|alright|right|so|well|and|also|but|oh|yes|yeah|yep|no|nope|ugh|again|actually|anyway|fyi|btw|by\ the\ way|heads[ -]up|note|nb|important|psa
    |update|reminder|correction|for\ the\ record|for\ context|just\ so\ you\ know|to\ be\ clear|one\ (?:more\ )?thing(?:\ [\w\ ']{3,30}?)?|before\ (?:you|we)\ (?:start|begin|go\ on)|hey|thanks)[,:;.!—–-]+\ ?
    |(?:ok|yeah|so|and|also|but|oh|btw|fyi|please|pls|just|actually|note\ that)\ )*"""

PROJECT = r"(?:repo|repository|project|codebase|code\ base|monorepo|crate|solution|suite|workspace|team|company|org|shop|house)"
# Whatever holds one of these is meant to last.
LASTING = r"""\b(?:from\ (?:now|here|today|this\ point)\ (?:on|onwards?|forward)|(?:going|moving)\ forward|henceforth|in\ (?:the\ )?future|for\ (?:all\ |any\ |the\ )?future
    |for\ good|permanently|now\ or\ (?:later|ever)|definition\ of\ done|(?:and|in)\ (?:any\ other|every\ (?:other\ )?session)|once\ and\ for\ all|no\ exceptions|without\ exception|non-?negotiable|(?:not|isn't)\ negotiable|as\ a\ general\ thing|applies\ to\ (?:any|every|all)|off[ -]limits|across\ the\ board|make\ (?:it\ )?a\ habit|get\ in(?:to)?\ the\ habit
    |as\ a\ (?:general\ |standing\ )?rule|rule\ of\ thumb|under\ no\ circumstances|stays?\ that\ way|(?:that|this|which)\ (?:goes|applies|holds)\ (?:for|to)\ (?:every|all|any|the\ whole)\w*
    |(?:that's|it's|this\ is|that\ is)\ (?:an?|the|our)\ (?:\w+\ )?(?:rule|policy|convention|standard|house\ style)|(?:that's|it's)\ (?:policy|final|settled|decided|official|deliberate|by\ design|how\ we)
    |(?:not\ up\ for|end\ of)\ (?:debate|discussion)|ever\ again|(?:project|repo|team|company)-wide)\b
    |,\ (?:always|ever|period|full\ stop)\b(?:[,.!]|$)|^(?:always|period)\W*$"""
# These announce what follows them.
ANNOUNCED = r"""(?:(?:an?|the|our|my|one|new|house|ground|golden|hard|standing|general|team|project|repo|style|naming|code|coding|another|firm|permanent)\ )*
        (?:rules?|polic(?:y|ies)|conventions?|standards?|guidelines?|preferences?|instructions?|orders?|style|principle|constraint)(?:\ (?:here|of\ thumb|(?:for|in|on|from|around)\ [^:]{1,40}))?(?::|,(?=\ [a-z]+\ )|\ is(?:\ that|\ to|:)?\ (?!not|still|fail|broken|wrong|missing|too|\w+ing\b))
    |(?:remember|(?:keep|bear)\ in\ mind|don't\ forget|never\ forget|make\ a\ note|note\ for\ (?:later|next\ time))(?:\ this)?(?:[:,]|\ for\ [^:,]{1,25}(?:[:,]|\ that)|\ that\ (?=.*\b(?:is|are|has|have|must|can't|don't|doesn't|never|only|always|we|i|go|run|live|need|use|\w{3,}s\ \w+)\b)|\ (?=we\b|i\b|our\b|all\b|every|to\ (?:always|never)))"""
REMEMBER = r"remember\ that\ (?!one\b|time\b)(?:\S+\ ){1,6}(?:is|are|has|have)\b"
RECONSIDERING = r"(?:(?:ok|no|actually),?\ )*(?:let's\ |we're\ |we'll\ )?"
CHANGE_OF_MIND = r"""\b(?:change\ of\ (?:plans?|heart|course|direction)|chang(?:ed|ing)\ (?:our|my|their|his|her)\ minds?|after\ all|new\ plan|revers(?:e|ed|ing|al)|overrul\w+|u-turn
    |(?:scrap|scratch|forget|disregard|ignore)\ (?:what\ i\ said|(?:the|that|my)\ (?:earlier|old|previous)|(?:the|that)\ [\w -]{0,30}(?:rule|decision|plan))|(?:rule|policy|decision)\ (?:change|update)|relax\w*\ the)\b"""

# Said to the agent, of whatever it will do.
COMMAND = r"""(?:you\ (?:must|should|may)\ )?(?:always|never(?!\ ?mind|\ (?:seen|heard|thought|knew|been|had|saw|got)\b)|(?:don't|do\ not)\ ever)[ ,]+(?!(?:the|a|an|so|good|nice|fun|happy|been|say|forget|get|gonna|\w+[^su]s|\w{3,}ed|(?!str)\w{3,}ing)\b)\w+
    |(?:from\ (?:now|here)\ on|in\ (?:the\ )?future(?!\ \w+s\b)|going\ forward,|whenever\ you\ (?!get|can|like|want|have|are)|make\ it\ a\ habit)(?!,?\ (?:we|it's)\b)
    |(?:don't|do\ not)\ .*\bwithout\ (?:asking|checking|my)\b|(?:if|when)\ you\ (?:change|add|touch|modify|edit|rename|remove)\ [^,]{2,60},\ (?!it|the|i\b|you|we)
    |(?:every|each)\ (?:[\w-]+\ ){1,3}gets\ (?:an?|its)\ [a-z]|.*\b(?:is|are)\ (?:banned|forbidden|off[ -]limits)\b"""
# Corrections that name two tools. Whether they are tools is not for a pattern to say.
CORRECTION = r"(?:no\ )?(?:use|it's|we're\ on|run\ (?:it|them|tests)\ with)\ (?P<new>[\w.+\#`/ -]{1,30}?)(?:\ here)?,?\ (?:not|instead\ of|rather\ than|over)\ (?P<old>[\w.+\#`/-]+)"

REVERSAL = r"(?:stop\ using|no\ more)\ (?P<old>[\w.+\#`/-]+)[,;.]?\ (?:and\ )?(?:(?:go|switch|we're)\ back\ to|(?:just\ )?use)\ (?P<new>[\w.+\#`/-]+)"

# These give something up.
GIVING_UP = r"(?:stop\ using|no\ more|scrap|ditch|drop|forget|dump|dropping|ditching|scrapping|we(?:'ve|\ have|'re|\ are)?\ (?:dropp|ditch|scrapp|dump|kill)(?:ed|ing))\ (?P<old>[\w.+\#`/-]+)"

# A sentence with one of these is about the moment, or about one thing.
FOR_NOW = r"""\b(?:for\ (?:now|today|tonight|the\ (?:moment|time\ being|demo)|a\ (?:sec\w*|moment|minute|bit|while))|right\ now|just\ now|in\ (?:\d+|an?|a\ few)\ (?:minutes?|hours?)|at\ the\ moment|currently|yet|today(?<!as\ of\ today)(?<!from\ today)(?<!effective\ today)|tonight|tomorrow|this\ afternoon|temporar\w+|while\ (?:i|we|you)\b|until\ (?:i|we|the\ new)|this\ (?:time|once))\b"""
FOR_ONE_JOB = r"(?:^|\b(?:in|for|with|on)\ )this\ (?:pr|mr|pull\ request|patch|hotfix|commit|diff|demo|tutorial|spike|screenshot)\b"
IN_HAND = rf"""^(?:todo|fixme)\b|\bthe\ (?:first|second|third|last|other|\w+er)\ (?:one|option)\b|
    \bshould\ (?:pass|work)\b|\bshould\b.*,\ (?:so\ )?(?:add|fix|assert)\b|\b(?:any\ ideas?|that's\ the\ (?:bug|problem|issue))\b|\b(?:(?:this|that|these|those)\ (?!{PROJECT}\b|morning|week|quarter|point\b|(?:is|was|are|we|you|i|it|the|an?|all|any|every|no|and|goes|applies|holds|way|have|has|can|\w+s|session\ and)\b)(?:\w+\ )?(?:one|time|once|run|case|example|session|line|function|method|class|loop|test|file|block|command|query|call|component|page|screen|row|column|table|field|variable|script|branch|pr|commit|change|bit|part|endpoint|handler|helper|struct|list|check|task|fix|bug|diff|section|form|button|view|module|step|chart|plot)s?
    |(?:these|those)\ \w+|(?:for|in|on|with|to)\ (?:this|that)\W*$|line\ \d+|i\ want\ to\ (?:see|check|compare|test)|let\ me\ (?:see|check|look)|lol|lmao|haha)\b"""
# "Here" is the place in the code, unless it is "we" who do something here.
HERE = r"(?<!from\ )(?<!around\ )\b(?:here|there)\b(?!'s|\ (?:is|are))"
# What a program is made of. To pick one of these for another is no decision of the project's.
CONSTRUCTS = r"""\b(?:dict|dictionary|list|set|tuple|array|map|hashmap|vec|loop|comprehension|generator|recursion|regex|ternary|switch|match|enum|lambda|closure|callback|pointer|struct|class|constant|const|variable|flex|flexbox|grid
    |float|int|string|boolean|subquery|cte|join|helper|decorator|padding|margin|option\ \w|plan\ \w|approach|suggestion|idea|foreach|reduce|filter|await|promises?)\b"""
# How things are, where they should not be.
COMPLAINT = r"""\b(?:fail\w*|broke\w*|crash\w*|wrong|bug|buggy|flaky|slow(?:ly|er)?|stuck|hangs?|forever|twice|still|again|somehow|for\ some\ reason|too\ (?:much|many|\w+)|weird|odd|seems?|looks?|missing|empty|blank|stale|fine|ok|already|but|even\ though|instead\ of|off\ by|a\ lot|(?:an?|with)\ [45]\d\d|takes\ \w+\ (?:minutes|seconds|ages)|the\ old|never\ (?:works|loads|fires|finishes|ends|shows|updates)|on\ (?:mobile|safari|firefox|my)|keeps?\ \w+ing|sometimes|suddenly|times?\ out|throws?|errors?\ (?:out|when|on)|when\ i)\b"""
# Why something is given up.
GRIEVANCE = r"""\b(?:too\ \w+|can(?:no|')t|(?:does|did|is|wo)n't|keeps\ \w+ing|hate[ds]?|fed\ up|sick\ of|vetoed|cancel+ed|killed|doubled|tripled|awful|absurd|unreliable|unmaintained|discontinued|dropping\ (?:it|them))\b"""
# A sentence that starts so asks for work.
TASK = r"""(?:(?:now|then|so|and|also|please|pls|plz|hi|hey|ok|okay|great|cool|next|just|go\ ahead\ and),?\ )*(?:add|fix|update|write|create|make|build|implement|refactor|rename|remove|delete|move|run|show|explain|check|look|find|port|change(?!\ of)|set|wire|install|generate|give|tell|help|start|open|read|review|list|put|try|test|convert|replace|rewrite|swap|migrate|draft|commit|push|pull|split|extract|clean|bump|revert|undo|do|get|see|go|take|let's|let\ me|can|could|would|thanks|thank|i\ need|i\ want|i'll|we\ need|summari[sz]e|print|plot|send|rip|switch|adjust|apply|finish|continue|carry|deploy|verify|confirm|handle|document|translate|compare|choose|pick|decide|suggest|recommend
    |ask|flag(?!s)|mark|count|compute|calculate|filter|sort(?!\ order)|group|hide|disable|enable|turn|rerun|retry|restart|kill|delete|fetch|load|import|export|parse|merge|rebase|tidy|simplify|speed|optimi[sz]e|shorten|rewrite|insert|append|upload|download|attach|copy|paste|highlight|render|display|investigate|debug|profile|trace|scan|grep|estimate|describe|include|exclude|cover|mock|stub|spawn|launch|hook|connect|expose|allow|reject|increase|reduce|lower|raise|resize|align|cent(?:er|re)|persist|save|notify|upgrade|downgrade|archive|close|cancel|assign|schedule)\b(?!:)"""
