import csv
import io
from datetime import date

import pytest

from qtod import Assistant, Settings
from qtod.catalog import Catalog
from qtod.generation import Candidate
from qtod.generation.card import DEFAULT_PROMPTS
from qtod.tables import read_table

TODAY = date(2027, 3, 10)  # a Wednesday
TABLES = {
    "lamps": """Name,Maker,Style,Colour,Price,wt_kg,Dimmable,Stock,Origin,Year
Halo 200,Norvik,floor lamp,Red,$49.50,3.2,yes,4,Italy,1984
Halo 300,Norvik,floor lamp,Black,$79.00,4.1,yes,0,Italy,1991
Señal Ω {mk2},Brandt,desk lamp,Red,$19.99,0.8,no,12,Spain,2003
Glasshouse,Brandt,pendant,White,"$1,250.00",6,yes,2,Denmark,1989
Pebble,Ostrava,desk lamp,Black,,0.5,no,9,Denmark,2020
The Heron (Tall Edition),Ostrava,floor lamp,White,$310.00,7.5,no,1,Italy,2015
Moth,Norvik,pendant,Green,$88.00,1.1,yes,6,Spain,1999
""",
    "dishes": """Dish,Course,Price,Allergens,May contain,Vegan
Satay Skewers,starter,$7.00,"peanuts, soy",,no
Green Salad,starter,$5.00,no nuts,,yes
Walnut Tart,dessert,$6.00,"gluten, egg",,no
Sorbet,dessert,$4.00,,,yes
Brownie,dessert,$5.50,"gluten, milk","nuts, soy",no
Risotto,main,$12.00,"milk, celery",,no
Tap Water,drink,Free,,,yes
""",
    "classes": """Class,Date,Starts,Ages,Days,Status
Clay,2027-03-12,18:30,3-5 years,Mon-Wed,open
Chess,2027-03-13,10:00,6-12 years,Sat,cancelled
Choir,2027-04-02,19:00,13-17 years,Thu-Fri,open
Circus,2027-04-20,16:00,4-9 years,Sat,open
""",
    "staff": """id,name,manager_id,office
E1,Ada Voss,,CA
E2,Bo Lind,E1,NY
E3,Cy Amari,E2,CA
""",
    "shirts": """Name,Size,Colour,Price,Area (sq ft),Pets
Tee,S,Blue,$10,1,No pets
Tee,L,Navy Blue,$14,2,Cats only
Oxford,M,White,$40,3,Not allowed
Oxford,XL,Red,$30,4,None
Oxford,XS,Red,$30,5,Dogs
""",
    "people": """First name,Last name,Title,Phone
Ann,Lee,Engineer,555 0101
Ann,Ito,Clerk,555 0102
""",
    "runners": """Name,Sex,Nation,Sport,Height,Born,Coach_id,Coach_name,Wins,Wins_ytd,Best_time,Zip,Type 1,Type 2
Ana Reis,female,BRA,rowing,1.62,1998-04-02,C1,Ivo,12,2,130,28801,Sprint™,Relay
Bo Kim,male,KOR,rowing,1.91,2003-11-20,C2,Una,3,3,95,28801,Relay,
Cy Roux,male,FRA,boxing,1.75,1991-01-15,C1,Ivo,20,0,240,28805,Distance,Relay
Di Wolf,female,GER,boxing,1.70,2000-12-14,C2,Una,0,0,61,28805,Sprint™,Distance
Ed Melo,male,BRA,triathlon,1.80,2000-12-17,C1,Ivo,7,1,300,28806,Distance,
Flo Paz,female,BRA,triathlon,1.58,1995-06-30,C2,Una,9,4,185,28806,Relay,Distance
""",
    "rooms": """Room,City,Price,Currency,Beds
Attic,Lyon,80,EUR,1
Cellar,Lyon,45,EUR,2
Loft,Porto,60,EUR,3
Garden,Osaka,9000,JPY,2
Tower,Leeds,40,GBP,4
""",
    "help": """Question,Answer
How do I return an item?,"Post it back within 30 days. We refund the full price, less postage."
Do you ship abroad?,Yes. We deliver to most of Europe in about a week.
What payment methods do you accept?,Cards and bank transfers.
""",
}


class Scripted:
    """A model whose next query the test sets, and which words each reply as drafted unless told otherwise."""

    prompts, identity = DEFAULT_PROMPTS, "scripted"
    query, plausible, reply = "find", None, None

    def generate(self, prompts, **options):
        return [[Candidate(self.query, -0.1)]]

    def complete(self, prompt, draft=None, max_tokens=0):
        return self.reply or draft

    def score(self, prompt, targets):
        return [-1.0 if target == self.plausible else -20.0 for target in targets]


@pytest.fixture(scope="session")
def rows():
    return {name: list(csv.DictReader(io.StringIO(text))) for name, text in TABLES.items()}


@pytest.fixture(scope="session")
def catalogs(rows):
    return {name: Catalog.from_table(read_table(rows[name], name), Settings(), lambda: TODAY) for name in rows}


@pytest.fixture
def scripted():
    return Scripted()


@pytest.fixture
def talk(catalogs, scripted):
    """`talk("lamps")` gives a function from a message, and the query that the model writes for it, to the reply."""

    def start(*tables):
        chat = Assistant([catalogs.get(table, table) for table in tables], scripted).conversation()

        def send(message, query, plausible=None):
            scripted.query, scripted.plausible = query, plausible
            return chat.send(message)

        send.chat = chat
        return send

    return start
