"""Words that mean the same in any table. Words that are only related, such as "price" and "value", do not belong."""

from qtod.text import stem, tokens

_OF_COLUMNS = """
    country nationality nation | sex gender | price cost fee | rating score | phone telephone tel | city town
    | brand maker manufacturer | author writer wrote | artist singer performer sang | developer dev studio
    | employer company | length distance
    | instructor teacher tutor professor lecturer taught | salary pay wage | postcode zip | weight mass | tempo bpm
    | description summary synopsis overview | instructions directions method preparation | website homepage url
    | picture photo image | stage round | duration runtime
    | height elevation altitude | ram memory | usd dollar | eur euro | type category class label"""
_OF_VALUES = """
    female, woman, women, ladies | male, man, men, guys | kids, children, child | vegetarian, veggie
    | new york, nyc, new york city | los angeles, la | san francisco, sf | netherlands, holland, dutch
    | france, french | spain, spanish | germany, german | switzerland, swiss | greece, greek | denmark, danish
    | scotland, scottish | ireland, irish | england, english | wales, welsh | portugal, portuguese | thailand, thai
    | united kingdom, britain, great britain, british | united states, usa, america, american | grey, gray
    | convertible, cabrio, cabriolet | sedan, saloon | petrol, gasoline | sofa, couch | flat, apartment
    | movie, film | science fiction, sci fi | soccer, football | autumn, fall | starter, appetizer | bike, bicycle"""

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COLUMN_GROUP = {stem(word): at for at, group in enumerate(_OF_COLUMNS.split("|")) for word in group.split()}
_VALUE_GROUPS = [[text.strip() for text in group.split(",")] for group in _OF_VALUES.split("|")]


def name_one_column(one: str, other: str) -> bool:
    """Of two stems."""
    return one in _COLUMN_GROUP and _COLUMN_GROUP[one] == _COLUMN_GROUP.get(other)


def other_words_for(text: str) -> list[str]:
    typed = " ".join(tokens(text))
    forms = {typed, typed.removesuffix("s")}
    others = [other for group in _VALUE_GROUPS if not forms.isdisjoint(group) for other in group]
    others.append(" ".join(str(_NUMBERS.index(word)) if word in _NUMBERS else word for word in typed.split()))
    return [other for other in others if other not in forms]
