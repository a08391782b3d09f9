"""Figures quoted from the Q-TOD paper (Tian et al., 2022), in percent. Its model is T5-Large unless one is named."""

from typing import NamedTuple


class Quoted(NamedTuple):
    entity_f1: float
    bleu: float | None = None


MAIN = {"smd": Quoted(71.11, 21.33), "camrest": Quoted(74.22, 23.75), "mwoz": Quoted(50.61, 17.62)}
MAIN_OTHERS = {
    "Q-TOD (T5-3B)": {"smd": Quoted(73.44, 21.76), "camrest": Quoted(76.81, 24.65), "mwoz": Quoted(53.28, 18.27)},
    "UnifiedSKG (T5-3B)": {"smd": Quoted(67.88, 15.45), "camrest": Quoted(72.78, 18.46), "mwoz": Quoted(49.65, 13.01)},
    "UnifiedSKG (T5-Large)": {
        "smd": Quoted(65.85, 17.27),
        "camrest": Quoted(71.03, 20.31),
        "mwoz": Quoted(46.04, 13.69),
    },
    "CDNET": {"smd": Quoted(62.90, 17.80), "camrest": Quoted(68.60, 21.80), "mwoz": Quoted(38.70, 11.90)},
}
DOMAINS = {
    "smd schedule": Quoted(81.42),
    "smd navigate": Quoted(62.91),
    "smd weather": Quoted(69.18),
    "mwoz hotel": Quoted(45.25),
    "mwoz attraction": Quoted(54.81),
    "mwoz restaurant": Quoted(55.78),
}
GROWTH = {8: Quoted(71.11), 1024: Quoted(67.96)}
RETRIEVERS = {"rerank": Quoted(71.11), "fine-tuned": Quoted(71.17), "oracle": Quoted(71.96)}
TOP_N = {1: Quoted(68.98), 3: Quoted(70.77), 5: Quoted(70.36)}
NO_QUERY = {"Q-TOD": Quoted(71.11), "Q^I-TOD": Quoted(69.57)}
FEW_SHOT = {0: Quoted(31.52, 10.14), 1: Quoted(39.19, 11.35), 5: Quoted(45.99, 14.27), 20: Quoted(48.54, 16.51)}
FEW_SHOT_OTHERS = {
    "UnifiedSKG": {
        "0%": Quoted(28.62, 7.61),
        "1%": Quoted(36.66, 10.70),
        "5%": Quoted(41.57, 12.72),
        "20%": Quoted(45.37, 13.04),
    },
    "PPTOD": {
        "0%": Quoted(10.24, 0.73),
        "1%": Quoted(19.98, 6.19),
        "5%": Quoted(23.93, 7.92),
        "20%": Quoted(29.64, 9.79),
    },
}
# The words by which to find the dialogues of its tables 6 and 7.
CASES = ("expensive eastern european place in the south", "should have a star of 2 and should be in the moderate")
