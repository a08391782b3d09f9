import math
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtod.tables import parse_clock, parse_day_part, parse_period, parse_quantity
from qtod.tables.parsing.moments import day_number, read_date, read_hours
from qtod.tables.parsing.quantities import read_amount
from qtod.tables.sheets.cleaning import plain_text
from qtod.units import UNITS, convert, ratio, spelt, unit_of

TODAY = date(2027, 3, 10)  # a Wednesday
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
PIECES = [
    *"0123456789.,-+/:$€%'() ½٣²",
    "00",
    "2024",
    "e99",
    "k",
    "m",
    "h",
    "pm",
    "kg",
    " to ",
    "mar",
    "next ",
    "years",
]
jumbles = st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=20)


def test_units():
    assert [unit_of(word) for word in ("Kilos", "inches", "fl. oz", "GB", "sofa")] == ["kg", "in", "fl oz", "gb", None]
    assert ratio("lb", "oz") == pytest.approx(16)
    assert ratio("oz", "ml") == pytest.approx(29.5735, abs=1e-4)
    assert ratio("kg", "m") is ratio("°c", "°f") is ratio("$", "€") is None
    assert (convert(0.07, "m", "cm"), convert(100, "°c", "°f")) == (7, 212)
    assert [spelt(unit) for unit in ("gb", "hz", "$")] == ["GB", "Hz", "$"]
    assert all(unit_of(word) == key for key, unit in UNITS.items() for word in unit.words)


@pytest.mark.parametrize(
    ("text", "expected"),
    {
        "$1,299": (1299, "$"),
        "6%": (6, "%"),
        "6 percent": (6, "%"),
        "2 m": (2, "m"),
        "$2m": (2e6, "$"),
        "5k": (5000, ""),
        "1.5 million": (1.5e6, ""),
        "free": (0, ""),
        "20 euros": (20, "€"),
        "1.299,50 €": (1299.5, "€"),
        "CHF 1'200.-": (1200, "CHF"),
        "₹1,25,000": (125000, "₹"),
        "($4.50)": (-4.5, "$"),
        "−3 °C": (-3, "°c"),
        "1h 30m": (1.5, "h"),
        "5'6\"": (5.5, "ft"),
        "1 1/2 in": (1.5, "in"),
        "16 fl oz": (16, "fl oz"),
        "144Hz": (144, "hz"),
        "5G": None,
        "3-5": None,
        "16:9": None,
        "3 bears": None,
        "1.2.3": None,
        "1e999": None,
        "": None,
    }.items(),
)
def test_quantities(text, expected):
    assert parse_quantity(text) == expected


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2027-03-15", "2027-03-15", "2027-03-15"),
        ("the 15th of March", "2027-03-15", "2027-03-15"),
        ("march", "2027-03-01", "2027-03-31"),
        ("next march", "2028-03-01", "2028-03-31"),
        ("last december", "2026-12-01", "2026-12-31"),
        ("february 2024", "2024-02-01", "2024-02-29"),
        ("2026", "2026-01-01", "2026-12-31"),
        ("tomorrow", "2027-03-11", "2027-03-11"),
        ("wednesday", "2027-03-10", "2027-03-10"),
        ("next wednesday", "2027-03-17", "2027-03-17"),
        ("next friday", "2027-03-12", "2027-03-12"),
        ("last friday", "2027-03-05", "2027-03-05"),
        ("this weekend", "2027-03-13", "2027-03-14"),
        ("next week", "2027-03-15", "2027-03-21"),
        ("next month", "2027-04-01", "2027-04-30"),
        ("last year", "2026-01-01", "2026-12-31"),
        ("in the next 10 days", "2027-03-10", "2027-03-20"),
        ("past two months", "2027-01-10", "2027-03-10"),
        ("in 3 days", "2027-03-13", "2027-03-13"),
    ],
)
def test_periods(text, first, last):
    assert parse_period(text, TODAY) == tuple(day_number(date.fromisoformat(day)) for day in (first, last))


@pytest.mark.parametrize("text", ["03/04/2027", "30 february", "red", "15", "3 days", "week", "next", ""])
def test_what_is_not_a_period(text):
    assert parse_period(text, TODAY) is None


def test_clocks():
    texts = ["6pm", "18:30", "noon", "12 a.m.", "6.30 pm", "6", "6.30", "16:9", "25:00", "13pm"]
    assert [parse_clock(text) for text in texts] == [1080, 1110, 720, 0, 1110, None, None, None, None, None]
    assert [read_hours(text) for text in ("9-5pm", "1-5pm", "18:00–02:00")] == [(540, 1020), (780, 1020), (1080, 1560)]
    assert [parse_day_part(text) for text in ("in the evening", "mornings", "x")] == [(1020, 1439), (300, 719), None]


@quick
@given(jumbles)
def test_any_text_gives_a_sound_value_or_none(text):
    quantity = parse_quantity(text)
    assert quantity is None or math.isfinite(quantity.value)
    spans = [read_amount(text, "."), read_amount(text, ","), read_hours(text), read_date(text, True)]
    assert all(span is None or span[0] <= span[1] for span in [*spans, parse_period(text, TODAY)])
    assert 0 <= (parse_clock(text) or 0) <= 1440


@quick
@given(st.integers(0, 10**11), st.sampled_from([",.", ".,", " ,", "'."]), st.sampled_from(["${}", "{} €", "EUR {}"]))
def test_a_price_is_read_back_in_any_convention(cents, marks, form):
    text = form.format(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert parse_quantity(text).value == cents / 100


@quick
@given(st.integers(0, 20000), st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%a, %d %b %Y", "%B %d, %Y 18:30"]))
def test_a_date_is_read_back_in_any_spelling(number, form):
    assert read_date((date(1970, 1, 1) + timedelta(number)).strftime(form), True).first == number


@quick
@given(st.lists(st.sampled_from(["\x1b", "[31m", "]0;", "\x07", "&#27;", "\x9b", "<b>", "<", "\r", "a"])).map("".join))
def test_no_control_character_survives(text):
    assert plain_text(text).isprintable()
