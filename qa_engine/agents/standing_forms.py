"""The English in which people lay down a rule or say how things are done, and that in which they speak of the work in hand.

What lasts is said of things in general, in the simple present: "secrets go in the vault". The work in hand points at one
thing, or at the moment: "put this one in the vault for now". These are verbose regular expressions over a lower-case clause.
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
CHANGE_OF_MIND = r"""\b(?:change\ of\ (?:plans?|heart|course|direction)|chang(?:ed|ing)\ (?:our|my|their|his|her)\ minds?|after\ all|new\ plan|revers(?:e|ed|ing|al)|overrul\w+|u-turn
    |(?:scrap|forget|disregard|ignore)\ (?:what\ i\ said|the\ (?:earlier|old|previous)|(?:the|that)\ [\w -]{0,30}(?:rule|decision|plan))|(?:rule|policy|decision)\ (?:change|update)|relax\w*\ the)\b"""

_PLURAL = r"(?!(?:this|its|his|as|is|was|has|does|yes|thus|us|plus|looks|seems|sounds|works|thanks|always|perhaps|sometimes|status|class|process|results)\b)(?:[\w./*`-]+[^\Wsu]s`?|data|code|money|state|logging|config|configuration|documentation|auth|copy|text|sql|css)\b"
_MODIFIER = r"(?!(?:the|an?|this|that|these|those|my|your|some|both|it|i|we|you|to|for|in|on|of|up|out|me|more|two|three|few|other|what|which|why|how|if|when)\ )[\w./+\#`-]+\ "
BARE_PLURAL = rf"(?:{_MODIFIER}){{0,3}}?{_PLURAL}"
_EVERY = r"(?:every(?!\ time)\w*|each|any\w*|all(?!\ (?:the|of|good|done|green|set|right|\d)\b)|new|no(?:thing|body|\ one)?|only)"
_GENERIC = rf"(?:{_EVERY}\b[^,]{{0,60}}?|{BARE_PLURAL}(?:\ (?:and|or|of|in|for|to|from|on|with|over|under|that|we|you)\ [^,]{{1,40}}?)?)"
_EACH_TIME = r"""(?:whenever|every\ time|each\ time|any\ ?time|(?:before|after|on|for|with|in)\ (?:every|each|any)\ (?:commit|push|merge|release|deploy|change|pr|pull|edit|new|task)|(?:before|when|after)\ (?:you\ )?(?:commit|push|merg|open)\w*)\b"""
_DOING = r"""(?:use|run|add|write|put|keep|make|give|update|include|check|ask|tell|show|bump|prefix|name|wrap|call|go|start|set|pin|log|leave|create|mention|regenerate|document|follow|stick|explain|link|format|lint|test|note|list|tag|squash|rebase|return|treat|prefer|default|always|never|don't|do\ not)\b"""
_MANNER = r"(?:keep|pin|name|prefix|suffix|wrap|store|treat|squash|sign|indent|spell|word|phrase|express|represent|validate|sanitize|escape|limit|co-?locate|version|date)"

# Said to the agent, of whatever it will do.
DIRECTIVE = rf"""(?:(?:you(?:\ must|\ should|\ may|'re\ to|\ are\ to)?|(?:i(?:\ want|\ need|'d\ like)\ you|make\ sure|be\ sure|remember|try)\ (?:to|you))\ )?(?:always|never(?!\ ?mind|\ (?:seen|heard|thought|knew|been|had|saw|got)\b)|(?:don't|do\ not)\ ever)[ ,]+(?!(?:the|a|an|so|good|nice|fun|happy|been|say|forget|get|\w+[^su]s|\w{{3,}}ed)\b)\w+
    |you(?:\ must\ not|\ mustn't|\ may\ not|(?:'re|\ are)\ not\ (?:allowed\ )?to)\ |i\ (?:always|never)\ want\ |i\ don't\ (?:ever\ want|want\ (?:you\ (?:to\ )?)?(?:\w+\ )?(?:any\ )?{BARE_PLURAL})
    |(?:i\ |we\ )?(?:prefer|favou?r)\ (?!the\ (?:first|second|old|other|one)|it|that|this|your|to\ see|option)|i\ (?:like|want)\ (?:my\ |all\ |every\ ){BARE_PLURAL}|default\ to\ (?!\d|true|false|null|none|zero|an?\ empty)
    |(?:avoid|steer\ clear\ of|stay\ away\ from|no\ more|stop(?=\ \w+ing\ ))\ (?:\w+ing\ )?(?:any\b|{BARE_PLURAL}|(?<=using\ ))
    |(?:don't|do\ not)\ (?!(?:worry|bother|forget|know|think|see|care|need|like|understand|get|be|assume|have|want|remember)\b)[\w-]+\ (?:{BARE_PLURAL}|any(?!thing\ (?:else|yet))\w*\ .*\b(?:without|unless|under|in|to)\b|.*\b(?:by\ hand|yourself|manually|directly|anywhere|(?:at|against|to)\ prod(?:uction)?|without\ (?:asking|checking|my)|in\ (?:tests|production|prod|logs|commits))\b|(?:straight\ )?(?:to|on)\ (?:main|master|prod|fridays?))
    |no\ \S+\(\)|no\ (?!(?:worries|problems?|thanks|errors|changes|results|luck|ideas?|rush|need|more|tests\ (?:ran|found)|rows|logs|output|warnings|failures|difference)\b){BARE_PLURAL}(?:\ (?:in|for|on|to|outside|without|from|after|anywhere|unless|except|over|inside)\b|,|\W*$)
    |{_EACH_TIME}(?!\ (?:i|it|the)\b).{{0,80}}?[ ,]{_DOING}|{_DOING}.{{3,80}}\ {_EACH_TIME}(?!\ (?:i|it|the|a)\b)|(?:if|when)\ you\ (?:change|add|touch|modify|edit|rename|remove|finish|bump)\ [^,]{{2,60}},\ {_DOING}|(?:make\ sure|ensure)\ (?:that\ )?(?:every|all\ new|any\ new|each\ new)\b
    |(?:use|{_MANNER}|write|put|leave|redact|mark)\ [^,]{{0,50}}\b(?:anything|anywhere|everywhere)\b(?!\ (?:else|you\ (?:like|want)))|(?:when|if)\ (?:you\ \w+|\w+ing)\ (?:an?|any\w*|new|{BARE_PLURAL})\b[^,]{{0,60}},\ {_DOING}
    |(?:ask|check\ with)\ (?:me\ )?(?:first\ )?before\ |only\ (?:ever\ )?(?:use|deploy|commit|push|merge)\ |{_MANNER}\ (?:all\ |every\ |your\ )?{BARE_PLURAL}\ (?!(?:for|from|of)\ )\w+
    |(?:write|put|log|return|format|reply|answer)\ (?:all\ |your\ )?{BARE_PLURAL}\ (?:in\ (?!the\ \w+\ (?:file|module|function))|as\ |next\ to\ |under\ |with\ )
    |use\ (?!(?:the|an?|this|that|it)\ ).{{2,40}}\ (?:for\ (?:all|every\w*|any\w*|new|{BARE_PLURAL})|everywhere|throughout|in\ (?:all|every|this\ {PROJECT}))\b
    |{BARE_PLURAL}\ only\b|(?!it|that|this|they).{{3,40}},\ never\ \w+"""
# A correction that names two tools. Whether they are tools is not for a pattern to say.
CORRECTION = r"(?:use|it's|we're\ on|run\ (?:it|them|tests)\ with)\ (?P<new>[\w.+\#`/ -]{1,30}?)(?:\ here)?,?\ (?:not|instead\ of|rather\ than|over)\ (?P<old>[\w.+\#`/-]+)"

_KEPT = r"""(?:stored|kept|held|written|named|prefixed|managed|handled|hosted|served|deployed|built|generated|signed|encrypted|hashed|versioned|pinned|tracked|defined|reviewed|approved|squashed|stripped|owned|maintained
    |formatted|capped|limited|retained|rotated|cut|tagged|done|run|expressed|measured|validated|configured|documented|published|released|shipped|licensed|keyed|partitioned|soft[ -]deleted|frozen|required|banned|forbidden|prohibited|reserved)"""
_PLACED = r"""(?:(?:lives?|belongs?|stays?|sits?|go(?:es)?)\ (?:in|into|under|on|at|behind|through|via|next\ to|alongside|beside|out\ (?:on|via|through|every))|(?:runs?|listens?|ships?|deploys?)\ (?:on|as|in|via|from|behind|through|to|at|every|nightly)
    |uses?|follows?|supports?(?=.*\d)|targets?|owns|comes?\ from|expires?\ after|(?:starts?|ends?)\ (?:on|with))\b"""
_NO_VERB = r"(?!(?:to|is|are|was|were|be|did|didn't|has|have|had|we|i|you|me|it(?!\ ships)|never|not|doesn't|don't|won't|can't|will|should|shall|\w+ed(?=\ to))\ )"
_SUBJECT = rf"(?!(?:i|my|our\ competitor\w*|you|he|she|they|that|this|these|those|there|what|which|who|how|why|where|when|it(?!\ ships)|let's|lets|can|could|and|then|now|just|don't|do|to)\b)(?:{_NO_VERB}[\w./+\#'\"`-]+\ ){{1,5}}?"
# What must be so of everything of a kind.
OBLIGATION = rf"""{_GENERIC}\ (?:must|(?:has|have|needs?)\ to|should(?:n't)?|shall|may\ (?:not|only|never)|can\ (?:only|never)|needs?\ (?:an?|two|one|at\ least|\w+\ (?:approval|review|sign))|requires?|(?:gets?|carr(?:y|ies))\ (?:an?|their|its|{_KEPT}|{_PLURAL})|(?:is|are)\ (?:always|never|(?:not|only)\ allowed))\b
    |{_SUBJECT}(?:(?:must|may|can|is\ to|are\ to)\ (?:always|never)|should\ never|(?:is|are)\ (?:\w+\ )?(?:banned|forbidden|prohibited|mandatory|a\ no-?go|not\ (?:allowed|permitted|ok|acceptable|to\ be)|read-only|sacred|append-only|immutable)|(?:is|are)\ never\ (?:to\ be\ )?(?:edited|committed|logged|stored|shared|touched|modified|allowed)|never\ (?:leaves?|go(?:es)?\ (?:in|to|into)))\b
    |an?\ (?:\w+\ ){{1,3}}(?:can't|cannot|may\ not|must\ not)\ be\ \w+\ (?:without|unless|until|before)\b|(?:every|each)\ (?:\w+\ ){{1,3}}(?:ships|comes)\ with\b
    |(?:nothing|nobody|no\ one)\ (?:\w+\ )?(?:gets|goes|ships|merges|pushes|deploys|touches|leaves|lands)\b"""
# How things are done here.
PRACTICE = rf"""(?:in\ this\ {PROJECT},?\ |here,?\ |for\ [^,]{{2,30}}?,?\ )?we\ (?:(?:only|always|never|now|all|don't|do\ not|no\ longer)\ )*
        (?:use|deploy|ship|release|track|store|keep|host|run|follow|target|support|write|pin|squash|rebase|version|log|name|prefix|build|publish|require|allow|manage|format|lint|test|mock|commit|merge|bill|charge|retain|serve|tag|sign|encrypt|hash|treat|avoid|develop|send|standardi[sz]e|do(?=\ (?:trunk|\w+-)))\ (?!(?:it|this|that|them|into|out|\w+ing)\b)
    |(?:this|the|our)\ {PROJECT}\ (?:uses|follows|targets|runs\ on|is\ (?:on|written|licensed))\b|we(?:'re|\ are)\ (?:an?\ [\w.+\#-]+\ shop|all[ -]in\ on|doing\ \w+s\ (?:with|through|via)\ |off\ (?!to|for|by)|using\ (?!an?\ |too|the\ (?:wrong|old))[^,]+\ (?:for|everywhere|from)|(?<=\w\ we're\ )using\ |(?:moving|migrating|switching)\ (?:off|away)|not\ (?:doing|using|supporting|paying|adopting|building|going\ to\ (?:use|support|build))|done\ with\ (?!the|this|that|it|today))
    |{_SUBJECT}(?:(?:only|always|all|now|both|will|(?:is|are)\ going\ to)\ )?{_PLACED}
    |{_SUBJECT}(?:is|are|gets?|will\ be)\ (?:(?:only|always|all|now)\ )?{_KEPT}\ (?:in|as|by|with|on|at|to|for|from|through|via|under|using|per|every|before|after|until)\b
    |{_GENERIC}\ only\ (?!(?:show|work|appear|load|fail|happen|render|return|fire|pass|get|have|has)s?\b)[a-z]+\b
    |(?:all\ new|new|all)\ {BARE_PLURAL}\ (?:are|is|will\ be)\ (?!\w+(?:ing|ed)\b|green|red|fine|good|ok|done|back|down|up|there|gone|the\ same|empty|null|zero|off|in\ now)
    |{_SUBJECT}(?:is|are|remains?|stays?|will\ be|becomes)\ (?:now\ )?(?:our\ (?!(?:problem|issue|bug|fault|bottleneck|best\ guess))|the\ (?:single\ )?(?:source\ of\ truth|system\ of\ record|standard|official|canonical|only\ supported))
    |(?:our|the\ (?:official|canonical|standard|supported)|(?:the\ )?(?:minimum|min|baseline|target)(?=\ (?:supported|version|\w+\ version|is|sdk|api|os|ios)))\ (?!(?:problem|issue|bug|goal|task|next|last)\b)(?:[\w.+\#-]+\ ){{0,3}}?(?:is|are|will\ be)\ (?!\w+(?:ing|ed)\b|down|slow|red|out|too|so|a\ mess|not)
    |(?:an?\ )?["“][^"”]+["”]\ (?:means|is\ defined\ as)\ |{_SUBJECT}(?:is|are)\ defined\ as\ """
# These give something up. `statements.py` asks whether it is a tool.
GIVING_UP = r"(?:scrap|ditch|drop|forget|dump|dropping|ditching|scrapping|we(?:'ve|\ have|'re|\ are)?\ (?:dropp|ditch|scrapp|dump|kill)(?:ed|ing))\ (?P<old>[\w.+\#`/-]+)"

# A sentence with one of these is about the moment, or about one thing.
FOR_NOW = r"""\b(?:for\ (?:now|today|tonight|the\ (?:moment|time\ being|demo)|a\ (?:sec\w*|moment|minute|bit|while))|right\ now|just\ now|at\ the\ moment|currently|yet|today(?<!as\ of\ today)(?<!from\ today)(?<!effective\ today)|tonight|tomorrow|this\ afternoon|temporar\w+|while\ (?:i|we|you)\b|until\ (?:i|we|the\ new)|this\ (?:time|once))\b"""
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
# A sentence that starts so asks for work.
TASK = r"""(?:(?:now|then|so|and|also|please|pls|plz|hi|hey|ok|okay|great|cool|next|just|go\ ahead\ and),?\ )*(?:add|fix|update|write|create|make|build|implement|refactor|rename|remove|delete|move|run|show|explain|check|look|find|port|change(?!\ of)|set|wire|install|generate|give|tell|help|start|open|read|review|list|put|try|test|convert|replace|rewrite|swap|migrate|draft|commit|push|pull|split|extract|clean|bump|revert|undo|do|get|see|go|take|let's|let\ me|can|could|would|thanks|thank|i\ need|i\ want|i'll|we\ need|summari[sz]e|print|plot|send|rip|switch|adjust|apply|finish|continue|carry|deploy|verify|confirm|handle|document|translate|compare|choose|pick|decide|suggest|recommend
    |ask|flag(?!s)|mark|count|compute|calculate|filter|sort(?!\ order)|group|hide|disable|enable|turn|rerun|retry|restart|kill|delete|fetch|load|import|export|parse|merge|rebase|tidy|simplify|speed|optimi[sz]e|shorten|rewrite|insert|append|upload|download|attach|copy|paste|highlight|render|display|investigate|debug|profile|trace|scan|grep|estimate|describe|include|exclude|cover|mock|stub|spawn|launch|hook|connect|expose|allow|reject|increase|reduce|lower|raise|resize|align|cent(?:er|re)|persist|save|notify|upgrade|downgrade|archive|close|cancel|assign|schedule)\b(?!:)"""
