"""Trains on a table of identifiers, and gives the new rows to outside validators."""

import csv
import ipaddress
import random
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import phonenumbers
from email_validator import validate_email
from stdnum import iban, luhn, mac

REAL_ROWS, NEW_ROWS = 200, 1000
FIRST_ROWS = (0, 50_000, 10_000_000)  # within the reserved ranges, and past them

rng = random.Random(1)


def digits(n: int) -> str:
    return "".join(rng.choices("0123456789", k=n))


def card(prefix: str, length: int) -> str:
    number = prefix + digits(length - len(prefix) - 1)
    return str(number + luhn.calc_check_digit(number))


def account(country: str, length: int) -> str:
    number = digits(length - 4)
    return f"{country}{iban.calc_check_digits(country + '00' + number)}{number}"


def is_phone(region: str) -> Callable[[str], object]:
    return lambda v: phonenumbers.is_valid_number_for_region(phonenumbers.parse(v, region), region)


def is_account(country: str) -> Callable[[str], object]:
    return lambda v: v.startswith(country) and iban.validate(v)


# For each column: a real value, and the test of a made-up one.
Column = tuple[Callable[[], str], Callable[[str], object]]
COLUMNS: dict[str, Column] = {
    "email": (lambda: f"u{digits(6)}@corp.test", lambda v: validate_email(v, check_deliverability=False)),
    "uuid": (lambda: str(uuid.UUID(int=rng.getrandbits(128))), lambda v: uuid.UUID(v).version == 4 and str(uuid.UUID(v)) == v),
    "url": (lambda: f"https://corp.test/{digits(6)}", lambda v: urlsplit(v).hostname == "www.example.com"),
    "ipv4": (lambda: str(ipaddress.IPv4Address(rng.getrandbits(32))), lambda v: not ipaddress.IPv4Address(v).is_global),
    "ipv6": (lambda: str(ipaddress.IPv6Address(rng.getrandbits(128))), lambda v: ipaddress.IPv6Address(v) in ipaddress.IPv6Network("2001:db8::/32")),
    "mac": (lambda: rng.randbytes(6).hex(":"), lambda v: mac.is_valid(v) and mac.is_locally_administered(v) and mac.is_unicast(v)),
    "visa": (lambda: card("4", 16), lambda v: len(v) == 16 and luhn.validate(v)),
    "amex": (lambda: card("37", 15), lambda v: len(v) == 15 and luhn.validate(v)),
    "spaced": (lambda: " ".join(re.findall("....", card("53", 16))), lambda v: len(v) == 19 and luhn.validate(v.replace(" ", ""))),
    "spaced_iban": (lambda: iban.format(account("DE", 22)), lambda v: iban.format(v) == v and iban.validate(v)),
    "us": (lambda: f"(415) 236-{digits(4)}", is_phone("US")),
    "gb": (lambda: f"020 8123 {digits(4)}", is_phone("GB")),
    "fr": (lambda: f"01 42 68 {digits(2)} {digits(2)}", is_phone("FR")),
}
for region in ("US", "GB", "DE", "FR", "AU", "RU", "NL", "ES", "IT", "BR", "JP", "KR", "CN", "IN"):
    code = phonenumbers.country_code_for_region(region)
    COLUMNS[f"phone_{region}"] = (lambda code=code: f"+{code} {digits(3)} {digits(6)}", is_phone(region))  # type: ignore[misc]
LENGTHS = {"AT": 20, "BE": 16, "CH": 21, "DE": 22, "DK": 18, "ES": 24, "FR": 27, "GB": 22, "IE": 22, "IT": 27, "LU": 20, "NL": 18, "PL": 28, "PT": 25, "SE": 24}
for country, length in LENGTHS.items():
    COLUMNS[f"iban_{country}"] = (lambda c=country, n=length: account(c, n), is_account(country))  # type: ignore[misc]


def accepts(test: Callable[[str], object], value: str) -> bool:
    try:
        return bool(test(value))
    except (ValueError, phonenumbers.NumberParseException):
        return False


def main(work: Path) -> int:
    real, model = work / "real.csv", work / "model.safetensors"
    with real.open("w", newline="") as file:
        rows = [[rng.randrange(9), *(make() for make, _ in COLUMNS.values())] for _ in range(REAL_ROWS)]
        csv.writer(file).writerows([["amount", *COLUMNS], *rows])
    subprocess.run(["ebb", "-q", "train", real, "-o", model, "--updates", "10"], check=True)
    failures = 0
    for first in FIRST_ROWS:
        command = ["ebb", "-q", "sample", str(model), "--seed", "1", "-n", str(NEW_ROWS), "--first-row", str(first)]
        new = list(csv.DictReader(subprocess.check_output(command, text=True).splitlines()))
        assert len(new) == NEW_ROWS
        for name, (_, test) in COLUMNS.items():
            refused = [row[name] for row in new if not accepts(test, row[name])]
            if refused:
                failures += 1
                print(f"{name}, from row {first}: {len(refused)} refused, such as {refused[:3]}")
    print(f"{len(COLUMNS)} columns of {NEW_ROWS * len(FIRST_ROWS)} values: {failures} failures")
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(main(Path(folder)) > 0)
