"""An SMD weather row holds a whole week. The model is shown the days that the query asks about."""

import re
from operator import itemgetter

from qtod.corpora.corpus import Row

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CONDITIONS = {
    **{word: rf"{word}\w*" for word in ("rain", "snow", "hail", "frost", "blizzard", "overcast", "humid", "warm")},
    "dew": r"dewy?",
    "dry": r"dry",
    "hot": r"hot",
    "windy": r"wind\w*",
    "cloudy": r"cloud\w*",
    "foggy": r"fog\w*",
    "misty": r"mist\w*",
    "stormy": r"storm\w*",
    "drizzle": r"drizzl\w*",
    "clear skies": r"clear|sunny",
}


def is_forecast(row: Row) -> bool:
    return row.get("today") in WEEKDAYS


def asked_days(row: Row, clauses: list[str]) -> list[str]:
    """The days that the clauses name, or all seven."""
    today = WEEKDAYS.index(row["today"])
    tomorrow = (today + 1) % 7
    periods = {"today": [today], "tomorrow": [tomorrow], "two days": [today, tomorrow], "weekend": [5, 6]}
    periods |= {day: [number] for number, day in enumerate(WEEKDAYS)} | {"week": list(range(7))}
    numbers = {number for clause in clauses for number in periods.get(clause, [])}
    return [day for number, day in enumerate(WEEKDAYS) if day in row and (number in numbers or not numbers)]


def narrowed(row: Row, clauses: list[str]) -> Row:
    """Over several days, a question about rain needs no other day's degrees, and any other gets their extremes."""
    asked, matching = asked_days(row, clauses), days_with_condition(row, clauses)
    days = {day: re.sub(r", low of (\w+), high of", r" \1 to", row[day]) for day in asked}
    if matching is None:
        days |= _extremes(row, asked)
    elif len(asked) > 2 and not {"hot", "warm"} & set(clauses):
        days |= {day: row[day].partition(",")[0] for day in asked if day not in matching}
    return {"location": row.get("location", ""), **days}


def _extremes(row: Row, days: list[str]) -> Row:
    readings = [(int(degrees), day) for day in days for degrees in re.findall(r"(\d+)f", row[day])]
    if len(days) < 2 or not readings:
        return {}
    low, high = min(readings, key=itemgetter(0)), max(readings, key=itemgetter(0))
    return {"lowest": f"{low[0]}f {low[1]}", "highest": f"{high[0]}f {high[1]}"}


def days_with_condition(row: Row, clauses: list[str]) -> list[str] | None:
    """The asked days that have the weather asked about; None when the query asks about none."""
    patterns = [CONDITIONS[clause] for clause in clauses if clause in CONDITIONS]
    return [day for day in asked_days(row, clauses) if re.match("|".join(patterns), row[day])] if patterns else None
