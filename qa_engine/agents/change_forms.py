"""The English in which people give up an earlier choice, and that in which they only add to it.

These are verbose regular expressions over a lower-case statement. Most are signs for the model of replacement.
"""
# A form reads best on one line.
# ruff: noqa: E501

from qa_engine.agents.standing_forms import COMPLAINT

# Of the project as a whole, where "let's use X instead of Y" may be said of one script.
GIVING_UP = r"""\b(?:switch|mov(?:e|ing)|migrat|replac|scrap|scratch|drop|ditch|dump|retir|abandon|deprecat|(?<!full\ )stop|forget(?!\ them)|phas|swap|leaving|we\ leave|quit|cancel|discontinu|supersed|succeed
        |sunset|decommission|abolish|withdraw|remov|binn|kill|ported|ripp|tearing|goodbye|farewell)\w*
    |\btakes?\ (?:over|(?:its|the)\ place)|\bno\ (?:longer|more)\b|\bany\ ?more\b|\b(?:done\ with|enough\ of|given\ up|shut\ down|we'?re\ off)\b
    |(?:\bis|\bare|'s)\ (?:out|gone|done|dead|over|history|finished)\b"""
CHANGING = r"""\b(?:now|new\ (?:rule|policy|decision|floor|limit|minimum|maximum|standard|plan|default)|instead|from\ (?:here|today|this|next)|going\ forward|henceforth|actually|as\ of|becomes|after\ all
        |(?:goes|go|drops?|cut|down)\ (?:up\ |down\ )?to)\b|,\ not\ \W?\d|\d\ \w+\ not\ \d
    |(?<!n't\ )(?<!not\ )(?<!never\ )(?<!same\ )(?<!any\ )\b(?:chang|rais|lower|bump|increas|reduc|extend|revis|relax|shorten|renam|redefin|lift)(?:e|ed|ing|ion)?\b|^updat"""
ADDING = r"""\b(?:(?<!^)also|too(?=\W*$|[,.])|as\ well|alongside|(?:in\ )?addition(?:al)?|on\ top\ of|separate\w*|different|(?:its|their)\ own|exception|exempt|special\ case
    |unaffected|untouched|not\ touched|nothing\ to\ do|independent|only\ for|unchanged|no\ change|(?:don't|doesn't)\ (?:change|affect)|as\ before)\b"""
# A change that is turned down leaves everything as it was.
REFUSING = r"""(?:\b(?:not(?:\ to|\ going\ to)?|against|rejected|ruled\ out|vetoed|never|no\ (?:plans?|need|reason)\ to)|n't)\ (?:ever\ |be\ |the\ )?
    (?:(?:switch|mov|migrat|replac|swap|port|upgrad|drop|scrap|ditch|revert|go(?:ing)?\ back|stay|stick)|us(?:e|ing)\ [^,.;]*\b(?:instead\ of|rather\ than))"""
# One that may come leaves it so for now.
PENDING = r"(?:'ll|\bwill|\bplan\ to)\ .*\b(?:if|unless|once|eventually|later|some\ ?day|next\ (?:year|quarter|month))\b|^(?:if|once)\b"
FROM_NOW = r"(?i)\b(?:from (?:now|here) on|going forward|now)\b"
RETURNING = r"\b(?:(?:go|going|switch|switching|revert|reverting)\ back\ to|(?:stay|staying|stick|sticking)\ with|we're\ keeping)\ (?P<new>[\w.+\#-]+)"
UPHOLDING = r"\b(?:stays?|remains?|keeps?(?!\ \w+ing)|still)\b"
# What happened stays true.
EVENT = rf"{COMPLAINT}|\b(?:was|were|went|had|took|got|did|caused)\b"
SUBJECT = r"(?:from\ now\ on,?\ )?(?!we\b)((?:[\w-]+\ ){1,5}?)(?:is|are|now|will|has|have|go(?:es)?|(?:get|run|use|move|live|come|need|last)s?)\b"
PLACED = r"(\S+\ \S+|^\S+)\ (?:lives?|go|goes|belongs?|(?:is|are)\ (?:kept|stored))\ (?:in|on|under)\b"
