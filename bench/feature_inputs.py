"""The inputs of features.py. Each function takes a size, writes a file if it is not there yet, and returns its name.

Files are written line by line, as a child's peak memory starts from its parent's.
"""

import csv
import random
import subprocess
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

GIVEN_NAMES = [
    "Amara", "Bruno", "Chiara", "Dmitri", "Elif", "Farid", "Greta", "Hiro", "Ines", "Jonas", "Keira", "Lars",
    "Maya", "Nadia", "Oskar", "Priya",
]
SYLLABLES = ["bar", "den", "fel", "gor", "hal", "kin", "lom", "mar", "nor", "pel", "ros", "tan", "vik", "wes"]
RATES = {"economy": 0.85, "standard": 1.4, "express": 2.75}
PARCEL = [
    "parcel", "sender", "email", "phone", "depot", "region", "service", "posted", "arrived", "transit_days",
    "kg", "rate", "fee", "insured", "cover", "total", "status",
]


def write(name: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    if not Path(name).exists():
        with open(name, "w", newline="") as file:
            out = csv.writer(file)
            out.writerow(header)
            out.writerows(rows)
    return name


def make(name: str, command: str) -> str:
    if not Path(name).exists():
        subprocess.run([*command.split(), "-q", "-o", name], check=True)
    return name


def parcel_rows(rows: int, seed: int, holes: float) -> Iterator[list[object]]:
    r = random.Random(seed)
    for i in range(rows):
        who = (seed * rows + r.randrange(1 + rows // 6)) * 2654435761 % 2**32
        given, family = GIVEN_NAMES[who % 16], "".join(SYLLABLES[(who >> k) % 14] for k in (4, 10, 16, 22)).title()
        sender = [f"{given} {family}", f"{given}.{family}{who % 97}@post.test".lower(), f"+44 7700 {who % 10**6:06}"]
        depot, service = min(r.randrange(40), r.randrange(40)), r.choices(list(RATES), (5, 3, 1))[0]
        day = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(weeks=r.randrange(100), days=r.randrange(6))
        posted, days = day + timedelta(seconds=r.randrange(8 * 3600, 18 * 3600)), 1 + int(r.expovariate(RATES[service] / 3))
        lost, insured, kg = r.random() < 0.06, r.random() < 0.3, round(0.1 + r.lognormvariate(1, 0.8), 1)
        fee, cover = round(kg * RATES[service], 2), round(r.uniform(1, 9), 2) if insured else 0
        dates = [f"{posted:%F %T}", "" if lost else f"{day + timedelta(days=days):%F}", days]
        amounts = [kg, RATES[service], f"{fee:.2f}", "yes" if insured else "no", f"{cover:.2f}", f"{fee + cover:.2f}"]
        cells = [f"depot {depot:02}", "NESW"[depot % 4], service, *dates, *amounts, "lost" if lost else "delivered"]
        yield [f"PX{(seed * rows + i) * 7919 % 10**10:010}", *sender, *("" if r.random() < holes else cell for cell in cells)]


def parcels(rows: int, seed: str = "1", holes: str = "0") -> str:
    """17 columns: a key, senders who recur, lookups, formulas, dates on a schedule, and blanks that a rule explains."""
    return write(f"parcels-{rows}-{seed}-{holes}.csv", PARCEL, parcel_rows(rows, int(seed), float(holes)))


def survey(columns: int, rows: str = "200") -> str:
    """Measurements, counts, answers with blanks, flags and dates, which share a few factors."""
    r = random.Random(1)

    def row() -> Iterator[object]:
        factors = [r.gauss(0, 1) for _ in range(7)]
        for j in range(columns):
            x = factors[j % 7] + r.gauss(0, 1)
            if j % 50 == 49:
                yield f"{datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=300 * x):%F}"
            else:
                answer = "" if r.random() < 0.1 else ("never", "seldom", "often", "always")[min(3, max(0, int(x + 2)))]
                yield (f"{x * (1 + j % 11) + j % 90:.2f}", int(2 ** (x + 2)), answer, int(x > 0.5), f"{2**x:.3f}")[j % 5]

    return write(f"survey-{columns}-{rows}.csv", (f"q{j}" for j in range(columns)), (row() for _ in range(int(rows))))


def noisy(rows: int) -> str:
    r = random.Random(1)
    return write(f"noisy-{rows}.csv", "x", ([f"{r.expovariate(0.5) + r.gauss(0, 1):.4f}"] for _ in range(rows)))


def model(_: int, *flags: str) -> str:
    """A model of 5,000 parcels, whatever the size."""
    return make(f"parcels{len(flags)}.safetensors", f"ebb train {parcels(5000)} {' '.join(flags)}")


def drawn(rows: int, extension: str) -> str:
    return make(f"drawn-{rows}.{extension}", f"ebb sample {model(rows)} -n {rows} --seed 1")


def points(rows: int, seed: str = "1") -> str:
    return make(f"points-{rows}-{seed}.npy", f"ebb sample ring8 -n {rows} --seed {seed}")


def library(loans: int) -> str:
    """A folder of related tables: members, and five times as many loans."""
    r, folder, members = random.Random(1), Path(f"library-{loans}"), loans // 5
    folder.mkdir(exist_ok=True)
    ages = [r.randrange(8, 90) for _ in range(members)]
    write(f"{folder}/members.csv", ["member_id", "age", "branch"], ([i + 1, age, r.choice(SYLLABLES)] for i, age in enumerate(ages)))

    def loan(i: int) -> list[object]:
        who, day = r.randrange(members), datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=r.randrange(700))
        return [i + 1, who + 1, f"{day:%F}", int(r.lognormvariate(4 + ages[who] / 60, 0.4))]

    write(f"{folder}/loans.csv", ["loan_id", "member_id", "lent", "pages"], map(loan, range(loans)))
    return str(folder)


def library_model(_: int) -> str:
    return make("library.safetensors", f"ebb train {library(10_000)}")


def unused(_: int, extension: str) -> str:
    """A name for a database, which is never written over."""
    path = Path(f"new.{extension}")
    path.unlink(missing_ok=True)
    return str(path)


def wells(_: int) -> str:
    script = "import ebb_model\nebb_model.serve_density(lambda x: -((x**2 - 4) ** 2).sum(1), name='wells', dim=5)\n"
    Path("wells.py").write_text(script)
    return "wells.py"
