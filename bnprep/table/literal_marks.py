"""Where `NA` and `*` are values like any other, as the rest of their column shows."""

from collections.abc import Collection

# ISO 3166 countries, their common stand-ins (UK, EL, XK), and the continents and sales regions that go with NA.
_PLACES = """
    AD AE AF AG AI AL AM AO AQ AR AS AT AU AW AX AZ BA BB BD BE BF BG BH BI BJ BL BM BN BO BQ BR BS BT BV BW BY BZ
    CA CC CD CF CG CH CI CK CL CM CN CO CR CU CV CW CX CY CZ DE DJ DK DM DO DZ EC EE EG EH ER ES ET FI FJ FK FM FO FR
    GA GB GD GE GF GG GH GI GL GM GN GP GQ GR GS GT GU GW GY HK HM HN HR HT HU ID IE IL IM IN IO IQ IR IS IT JE JM JO
    JP KE KG KH KI KM KN KP KR KW KY KZ LA LB LC LI LK LR LS LT LU LV LY MA MC MD ME MF MG MH MK ML MM MN MO MP MQ MR
    MS MT MU MV MW MX MY MZ NC NE NF NG NI NL NO NP NR NU NZ OM PA PE PF PG PH PK PL PM PN PR PS PT PW PY QA RE RO RS
    RU RW SA SB SC SD SE SG SH SI SJ SK SL SM SN SO SR SS ST SV SX SY SZ TC TD TF TG TH TJ TK TL TM TN TO TR TT TV TW
    TZ UA UG UM US UY UZ VA VC VE VG VI VN VU WF WS YE YT ZA ZM ZW UK EL XK AN AP EU OC
"""
_SALES_REGIONS = ("EMEA", "APAC", "APJ", "LATAM", "MEA", "MENA", "ANZ", "ROW")
_YES_AND_NO = {"SI", "NO"}

CODE = "|".join(["[A-Z]{2}", *_SALES_REGIONS])
STAR_RATING = r"(?i)\*+|ns|n\.s\.|-"  # the words are for "not significant"


def are_place_codes(words: Collection[str]) -> bool:
    """Among these, NA is Namibia or North America. Among US states or genotypes, it is R's missing value."""
    known = len(set(words).intersection([*_PLACES.split(), *_SALES_REGIONS]))
    are_genotypes = set("".join(words)) <= set("ACGT")
    return known >= max(2, 0.9 * len(words)) and not are_genotypes and set(words) != _YES_AND_NO


def are_star_ratings(words: Collection[str]) -> bool:
    return any(word.startswith("**") for word in words)
