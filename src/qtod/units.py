"""Units of measure: the words for each, and the factors between them."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float  # in the dimension's base unit
    spelling: str
    words: tuple[str, ...]


# Each entry is a display form, a size and other spellings. Plurals of long words need no listing.
_DIMENSIONS: dict[str, list[tuple[str, float, str]]] = {
    "length": [
        ("nm", 1e-9, "nanometre, nanometer"),
        ("mm", 1e-3, "millimetre, millimeter"),
        ("cm", 1e-2, "cms, centimetre, centimeter"),
        ("m", 1, "metre, meter"),
        ("km", 1e3, "kms, kilometre, kilometer"),
        ("in", 0.0254, 'inch, inches, ", ″, ”'),
        ("ft", 0.3048, "foot, feet, ', ′, ’"),
        ("yd", 0.9144, "yds, yard"),
        ("mi", 1609.344, "mile"),
    ],
    "weight": [
        ("mcg", 1e-6, "µg, μg, ug, microgram"),
        ("mg", 1e-3, "milligram"),
        ("g", 1, "gram, gramme"),
        ("kg", 1e3, "kgs, kilo, kilogram"),
        ("tonne", 1e6, "ton, tons"),
        ("oz", 28.349523125, "ounce"),
        ("lb", 453.59237, "lbs, pound"),
    ],
    "volume": [
        ("ml", 1e-3, "millilitre, milliliter"),
        ("cc", 1e-3, ""),
        ("cl", 1e-2, "centilitre, centiliter"),
        ("l", 1, "ltr, litre, liter"),
        ("fl oz", 0.0295735295625, "floz, fluid ounce"),
        ("qt", 0.946352946, "quart"),
        ("gal", 3.785411784, "gallon"),
        ("cu ft", 28.316846592, "cuft, cubic foot, cubic feet"),
        ("m3", 1e3, "m³, cubic metre, cubic meter"),
    ],
    "time": [
        ("ms", 1e-3, "msec, millisecond"),
        ("s", 1, "sec, secs, second"),
        ("min", 60, "mins, minute"),
        ("h", 3600, "hr, hrs, hour"),
        ("days", 86400, "day"),
        ("weeks", 604800, "wk, wks, week"),
        ("months", 2629800, "mo, mos, mth, mths, month"),
        ("years", 31557600, "yr, yrs, year"),
    ],
    "speed": [
        ("km/h", 1, "kmh, kph, kmph, kilometres per hour, kilometers per hour"),
        ("mph", 1.609344, "miles per hour, miles an hour"),
        ("m/s", 3.6, "metres per second, meters per second"),
        ("knots", 1.852, "kn, kts, knot"),
    ],
    "data": [
        ("KB", 1e3, "kilobyte"),
        ("MB", 1e6, "megabyte"),
        ("GB", 1e9, "gig, gigs, gigabyte"),
        ("TB", 1e12, "terabyte"),
    ],
    "data rate": [("kbps", 1e3, ""), ("Mbps", 1e6, "mbit/s, megabit"), ("Gbps", 1e9, "gbit/s, gigabit")],
    "area": [
        ("m2", 1, "m², sqm, sq m, square metre, square meter"),
        ("sq ft", 0.09290304, "sqft, ft2, ft², square foot, square feet"),
        ("acres", 4046.8564224, "acre"),
        ("ha", 1e4, "hectare"),
        ("km2", 1e6, "km², sqkm, sq km, square kilometre, square kilometer"),
        ("sq mi", 2589988.110336, "sqmi, square mile"),
    ],
    "power": [("W", 1, "watt"), ("kW", 1e3, "kilowatt"), ("hp", 745.69987158227, "bhp, horsepower")],
    "frequency": [
        ("Hz", 1, "hertz"),
        ("kHz", 1e3, "kilohertz"),
        ("MHz", 1e6, "megahertz"),
        ("GHz", 1e9, "gigahertz"),
        ("rpm", 1 / 60, ""),
    ],
    "energy": [
        ("kJ", 1e3, "kilojoule"),
        ("kcal", 4184, "cal, cals, calorie, kilocalorie"),
        ("Wh", 3600, "watt hour"),
        ("kWh", 3.6e6, "kilowatt hour"),
    ],
    "charge": [("mAh", 1, ""), ("Ah", 1e3, "amp hour")],
    "pressure": [("bar", 1e5, ""), ("psi", 6894.757293168, ""), ("kPa", 1e3, ""), ("hPa", 1e2, "mbar")],
    "voltage": [("V", 1, "volt"), ("kV", 1e3, "kilovolt")],
    "current": [("amps", 1, "amp, ampere")],
    "loudness": [("dB", 1, "dba, decibel")],
    "light": [("lm", 1, "lumen")],
    "pixels": [("MP", 1, "megapixel")],
    "economy": [("mpg", 1, "miles per gallon")],
    # No factor joins the temperature scales, so each is a dimension of its own.
    "celsius": [("°C", 1, "degc, celsius, centigrade, degrees c, degrees celsius")],
    "fahrenheit": [("°F", 1, "degf, fahrenheit, degrees f, degrees fahrenheit")],
}

UNITS: dict[str, Unit] = {
    spelling.lower(): Unit(dimension, size, spelling, (spelling.lower(), *filter(None, others.split(", "))))
    for dimension, units in _DIMENSIONS.items()
    for spelling, size, others in units
}
_KEYS = {word: key for key, unit in UNITS.items() for word in unit.words}
_KEYS = {word + "s": key for word, key in _KEYS.items() if len(word) > 3} | _KEYS


def unit_of(word: str) -> str | None:
    """The key in `UNITS` that a word stands for: "Kilos" gives "kg"."""
    return _KEYS.get(" ".join(word.lower().replace(".", " ").split()))


def ratio(unit: str, to: str) -> float | None:
    """What to multiply by to turn `unit` into `to`, or None where they measure different things."""
    if unit == to:
        return 1.0
    source, target = UNITS.get(unit), UNITS.get(to)
    if source is None or target is None:
        return None
    if "volume" in (source.dimension, target.dimension):  # drinks are sold in "oz", meaning fluid ounces
        source, target = (UNITS["fl oz" if key == "oz" else key] for key in (unit, to))
    return source.size / target.size if source.dimension == target.dimension else None


def convert(value: float, unit: str, to: str) -> float | None:
    """`value` in another unit, rounded so that 0.07 m equals 7 cm. Unlike `ratio`, it also takes temperatures."""
    if (unit, to) == ("°c", "°f"):
        result = value * 1.8 + 32
    elif (unit, to) == ("°f", "°c"):
        result = (value - 32) / 1.8
    elif (factor := ratio(unit, to)) is not None:
        result = value * factor
    else:
        return None
    return value if unit == to else float(f"{result:.12g}")


def spelt(unit: str) -> str:
    """A unit as it is shown: "gb" gives "GB". Anything else, such as a currency sign, is given back."""
    return UNITS[unit].spelling if unit in UNITS else unit
