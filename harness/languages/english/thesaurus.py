"""Abusive words that can stand in for each other. The lists are model-written.

Embeddings place such words by their spelling or their harmless senses, and put "hoof" beside "hoe". Slurs for
a race, faith, sexuality or disability are left out: none can be swapped without changing its target.
"""

from functools import cache

_NOUNS = """
bitch hoe whore slut skank cunt slag tramp harlot trollop floozy hussy strumpet thot wench
idiot moron imbecile cretin fool dimwit halfwit nitwit dumbass dunce numbskull blockhead bonehead dolt
  simpleton ignoramus dipshit buffoon clown muppet twit oaf
asshole arsehole bastard prick dickhead douchebag jackass jerk scumbag shithead wanker tosser twat fucker
  motherfucker sleazebag dirtbag
loser deadbeat lowlife washout
coward wimp weakling wuss
creep pervert sleazeball perv sicko weirdo
liar fraud phony charlatan
psycho lunatic maniac nutjob nutcase wacko
parasite leech freeloader sponger
pig swine slob
dick cock pecker schlong
ass arse
pussy twat cunt
tit titty boob
"""
_AS_THEY_ARE = """
stupid dumb idiotic moronic brainless braindead witless imbecilic asinine dimwitted mindless
pathetic pitiful wretched contemptible laughable
worthless useless hopeless incompetent inept
ugly hideous grotesque repulsive fugly
disgusting revolting repulsive vile gross sickening repugnant loathsome nauseating foul filthy nasty
annoying insufferable obnoxious unbearable
fucking fuckin goddamn goddamned motherfucking effing friggin frigging damn
shit crap shite
shitty crappy lousy
bullshit horseshit bollocks crap
trash garbage rubbish filth scum
fuck screw
fucked screwed
hate despise detest loathe abhor
hates despises detests loathes abhors
"""


@cache
def abusive_synonyms() -> dict[str, frozenset[str]]:
    from lemminflect import getInflection

    nouns = [line.split() for line in _NOUNS.replace("\n  ", " ").split("\n")]
    plurals = [[getInflection(noun, "NNS")[0] for noun in group] for group in nouns]
    table: dict[str, frozenset[str]] = {}
    for group in (*nouns, *plurals, *map(str.split, _AS_THEY_ARE.split("\n"))):
        table |= {word: table.get(word, frozenset()).union(group) - {word} for word in group}
    return table
