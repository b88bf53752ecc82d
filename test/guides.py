"""Runs the commands of Markdown pages as a reader would, and compares what they print with what the page shows.

    python test/guides.py [--update] PAGE...

A page runs in one shell, in an empty folder beside a checkout named ebb. The line that opens a block says what it is:

    sh                 commands, which must succeed
    python FILE        a file to write; likewise yaml
    text               all that the commands before it print, whatever the durations and the ids of jobs
    text varies        the same words, whatever the numbers

Fixed ports are replaced by free ones. The reader's own service, on port 8080, accepts every POST.
The pages share a virtual environment, which also sees the packages of the Python that runs this.
"""

import argparse
import difflib
import http.server
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^```(?P<language>\w+) ?(?P<note>.*)\n(?P<body>(?:.*\n)*?)```$", re.MULTILINE)
DURATION_OR_JOB = re.compile(r"\b\d[\d.m]*(µs|ms|s)\b|^job \w+$", re.MULTILINE)
WORD_WITH_DIGIT = re.compile(r"[\w.:+-]*\d[\w.:+-]*( ?(µs|ms|s)\b)?")
PROGRESS = re.compile(r"^.*\r|^[a-z]+ing: \d+( of \d+)? \w+\n", re.MULTILINE)  # which only a slow run shows
TIME_LIMIT = 180  # seconds, for a page


class Service(http.server.BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def script_of(blocks: list[re.Match[str]]) -> str:
    """Returns a script that writes the output of block i to the file $outputs/i."""
    lines = ["set -e"]
    for i, block in enumerate(blocks):
        if block["language"] == "sh":
            lines.append(f'{{\n{block["body"]}}} >"$outputs/{i}" 2>&1')
        elif block["language"] in ("python", "yaml") and block["note"]:
            lines.append(f"printf %s {shlex.quote(block['body'])} >{block['note']}")
    return "\n".join(lines)


def run(blocks: list[re.Match[str]], service_port: int) -> dict[int, str]:
    """Returns what each block printed, by its number."""
    script = script_of(blocks)
    ports = {":4222": f":{free_port()}", ":8080": f":{service_port}"}
    for fixed, free in ports.items():
        script = script.replace(fixed, free)
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as outputs:
        Path(work, "ebb").symlink_to(ROOT)
        Path(work, "empty").mkdir()
        environment = os.environ | {
            "outputs": outputs,
            "EBB_LISTEN": "127.0.0.1" + ports[":4222"],
            "EBB_DASHBOARD_LISTEN": "127.0.0.1:0",
        }
        command = ["timeout", str(TIME_LIMIT), "bash", "-c", f"trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n{script}"]
        shell = subprocess.run(command, cwd=Path(work, "empty"), env=environment, stdin=subprocess.DEVNULL, check=False)
        printed = {int(file.name): PROGRESS.sub("", file.read_bytes().decode()) for file in Path(outputs).iterdir()}
    if shell.returncode != 0:
        last = max(printed)
        sys.exit(f"{blocks[last]['body']}failed with status {shell.returncode}:\n{printed[last]}")
    for fixed, free in ports.items():
        printed = {i: text.replace(free, fixed) for i, text in printed.items()}
    return printed


def stable(text: str, varies: bool) -> list[str]:
    masked = (WORD_WITH_DIGIT if varies else DURATION_OR_JOB).sub("#", text)
    return [" ".join(line.split()) for line in masked.strip().splitlines()]


def check(page: Path, update: bool, service_port: int) -> bool:
    text = page.read_text()
    blocks = list(BLOCK.finditer(text))
    printed = run(blocks, service_port)
    agrees = True
    for i, block in reversed(list(enumerate(blocks))):
        if block["language"] != "text":
            continue
        shown, got = (stable(output, block["note"] == "varies") for output in (block["body"], printed[i - 1]))
        if shown != got and update:
            text = text[: block.start("body")] + printed[i - 1] + text[block.end("body") :]
            page.write_text(text)
        elif shown != got:
            print(*difflib.unified_diff(shown, got, str(page), "printed", lineterm=""), sep="\n")
            agrees = False
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--update", action="store_true", help="write what the commands print into the pages")
    arguments = parser.parse_args()
    service = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Service)
    threading.Thread(target=service.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as python:
        venv.create(python, system_site_packages=True, symlinks=True, with_pip=True)
        os.environ["EBB_PROGRAM"] = shutil.which("ebb") or sys.exit("ebb is not on the path")  # so pip does not build it again
        os.environ["PATH"] = f"{python}/bin:{os.environ['PATH']}"
        agree = [check(page, arguments.update, service.server_port) for page in arguments.pages]
    if not all(agree):
        sys.exit("if the new output is right, add --update and read the pages again")


if __name__ == "__main__":
    main()
