"""The words of common answer scales, from low to high. Each rung is a pattern for a label in plain form."""

_MIDDLE = r"neutral|undecided|neither( .*)?|no (strong )?opinion|not sure|unsure|uncertain|mixed|indifferent"
_MUCH = r"strongly|very|really|much|a lot|definitely"
_MOST = r"extremely|completely|totally|entirely|very strongly|absolutely"
_LITTLE = r"slightly|a little|a bit|mildly|little"
_PARTLY = r"somewhat|moderately|fairly|rather|mostly|partly|partially|tend to|probably|pretty|quite"
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely|improbable", "likely|probable"),
    ("unimportant", "important"),
    ("unhappy|sad", "happy"),
    ("uncomfortable", "comfortable"),
    ("disapprove", "approve"),
    ("opposed?", "favou?r|support"),
    ("unfavou?rable", "favou?rable"),
    ("negative", "positive"),
    ("difficult|hard", "easy"),
    ("dislike", "like"),
    ("unsafe", "safe"),
    ("ineffective", "effective"),
    ("inaccurate|false|untrue", "accurate|true"),
    ("worse", "better"),
    ("less|lower|decreased?", "more|higher|increased?"),
    ("liberal", "conservative"),
    ("no|not", "yes"),
)


def _two_sided(low: str, high: str) -> list[str]:
    def side(word: str) -> list[str]:
        def with_adverb(adverb: str) -> str:
            return f"({adverb}) ({word})|({word}) ({adverb})"

        return [with_adverb(_MOST), with_adverb(_MUCH), word, with_adverb(_PARTLY), with_adverb(_LITTLE)]

    middle = f"{_MIDDLE}|(about )?(the )?same|no change|unchanged|moderate|maybe|might or might not"
    return [*side(low), middle, *reversed(side(high))]


def _rungs(text: str) -> list[str]:
    return [rung.strip() for rung in text.split(" < ")]


_TIMES = "(a|per|each|every)"
_SCHOOL = "(high ?school|hs|secondary( school| education)?)"
_ONE_SIDED = (
    # frequency
    "never < almost never|hardly ever|very rarely < rarely|seldom|not often < occasionally|once in a while"
    " < sometimes|some of the time < (about )?half (of )?the time < (fairly )?often|frequently|regularly"
    " < very (often|frequently) < usually|most of the time|mostly < (almost|nearly) always < always|all (of )?the time",
    "none of the time < a little of the time < some of the time < a good bit of the time < most of the time"
    " < all of the time",
    f"never < less (often|than (monthly|once {_TIMES} (month|year)))|rarely < yearly|annually|once {_TIMES} year"
    f" < (a few|several) times {_TIMES} year|quarterly < monthly|once {_TIMES} month|every month"
    f" < (a few|several|2 3) times {_TIMES} month|fortnightly|less than (weekly|once {_TIMES} week)"
    f" < weekly|once {_TIMES} week|every week < (twice|more than once|(a few|several|2 3) times) {_TIMES} week"
    f" < (almost|nearly) (daily|every day)|most days|4 6 times {_TIMES} week < daily|every ?day|once {_TIMES} day"
    f" < (more than once|(a few|several|many) times) {_TIMES} day|hourly",
    "not at all|none < several( days)? < more than half (of )?the days|most( days)? < (nearly|almost) every day",
    # quality
    "terrible|awful|very (poor|bad) < poor|bad|po < below average < fair|fa < average|ok|okay|neutral|acceptable"
    "|satisfactory|adequate|typical|ta|neither .* < above average < good|gd < very ?good|v ?good|great"
    " < excellent|ex < outstanding|exceptional|premium < ideal",
    # degree
    "none|no|zero|absent < very low|lowest < low|lo < (lower|low) (middle|medium)|medium low|below average"
    " < medium|med|mid|middle|moderate|average|normal|intermediate"
    " < (upper|high) (middle|medium)|medium high|above average < high|hi < very high|highest < extreme|critical",
    " < ".join(f"{rank}( class)?" for rank in ("lower", "working", "lower middle", "middle", "upper middle", "upper")),
    "none|no|absent|normal < minimal|trace < mild|slight|minor|light < moderate < moderately severe|marked"
    " < severe|major|serious|heavy < very severe < extreme|critical|profound",
    "none|nothing|not at all|no < very little|hardly any|not much < (only )?(a )?(little|bit|few) < (only )?some(what)?"
    " < a (moderate|fair) amount|moderately < quite a (bit|lot) < a lot|much|many < a great deal|very much|most"
    " < extremely|completely|all",
    "not at all( .+)?|not .+ at all < not (very|too|so|that) .+ < (slightly|a little|a bit)( .+)? < somewhat( .+)?"
    " < (moderately|fairly|pretty)( .+)? < quite( .+)? < very( .+)? < (extremely|completely)( .+)?",
    "freezing|very cold < cold < cool < mild|neutral|temperate|moderate < warm < hot < very hot",
    "tiny|very small|extra small|xs < small|s < medium|mid ?size|m < large|big|l"
    " < very large|extra large|xl < huge|xxl",
    "very short < short < medium|average < long|tall < very (long|tall)",
    "very slow < slow < medium|moderate|average|normal < fast < very fast",
    "very weak < weak < medium|moderate < strong < very strong",
    "beginner|novice < basic < intermediate < advanced|proficient < expert",
    "under ?weight < (norm|normal|healthy) ?(weight)? < over ?weight < obese|obesity < (severely|morbidly) obese",
    "infant|baby < toddler < child < teen(ager)?|adolescent|youth < young( adult)? < adult < middle( aged?)?"
    " < old(er)?|senior|elderly",
    "never( smoked| smoker)?|non ?smoker < (former|ex|past)( ?smoker)? < current( smoker)?",
    # education
    "none|no (formal )?(education|schooling|qualifications?|degree)|illiterate < pre ?school"
    " < (primary|elementary)( school| education)?|(less than )?[1-9](st|nd|rd|th) grade( or less)?"
    " < (middle|junior high) school|lower secondary"
    f" < (less than|lt|below|some|no) {_SCHOOL}( diploma)?|9(th)? 1[12]th grade|dropout"
    f" < (upper )?{_SCHOOL}( grad(uate)?| diploma| degree)?( (or )?(ged|equivalent))?|ged"
    " < some (college|university)( .*)?|vocational|trade school < associates?( degree)?|junior college|2 year( degree)?"
    " < (bachelors?|college|university|undergraduate)( grad(uate)?| degree)?( or (above|higher|more))?"
    "|tertiary|higher( education)?|4 year( degree)?|ba|bsc"
    " < masters?( degree)?|(post ?)?grad(uate)?( degree| school)?|advanced degree|ma|msc"
    " < professional( degree)? < doctora(te|l)( degree)?|ph ?d",
    "freshman < sophomore < junior < senior < graduate",
    # sequence
    "first|1st < second|2nd < third|3rd < fourth|4th < fifth|5th < sixth|6th",
    "none|zero < one|once < two|twice < three( or more)? < four( or more)? < five( or more)? < six( or more)?",
    " < ".join(f"((stage|grade) )?{numeral}" for numeral in ("0", "i", "ii", "iii", "iv", "v")),
    "mon(day)? < tue(s|sday)? < wed(nesday)? < thu(r|rs|rsday)? < fri(day)? < sat(urday)? < sun(day)?",
    "jan(uary)? < feb(ruary)? < mar(ch)? < apr(il)? < may < june? < july? < aug(ust)? < sep(t|tember)? < oct(ober)?"
    " < nov(ember)? < dec(ember)?",
    "morning < noon|midday < afternoon < evening < night",
)
LADDERS = [*(_two_sided(*pair) for pair in _OPPOSITES), *map(_rungs, _ONE_SIDED)]
