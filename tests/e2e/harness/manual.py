"""The manual's Markdown, and a reader who follows its examples and keeps count of those not yet tried."""

import contextlib
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

FENCE = re.compile(r"^( *)(```+|~~~+)(\w*)[^\n]*\n(.*?)^ *\2$", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")
# In prose, `kubectl apply` only names a command. With one more word, it is something to type.
TYPED = re.compile(r"scripts/.*|(build/foresail|foresail|kubectl|helm|docker|sudo|cmake|curl|git|apt\S*)( \S+){2,}")
# What the stand-in for sudo runs, since DESTDIR keeps it inside the test's folder.
SUDO = '#!/bin/sh\n[ "$1 $2" = "cmake --install" ] && exec "$@"\necho "a test does not run: sudo $*" >&2\nexit 1\n'


def prose(text):
    return FENCE.sub("", text)


@dataclass(frozen=True)
class Example:
    page: str
    language: str  # A command in prose has "inline".
    text: str

    def commands(self):
        """Each on one line, without its comment."""
        if self.language not in ("sh", "inline"):
            return []
        lines = (re.sub(r"(^|\s)#.*", "", line) for line in self.text.replace("\\\n", " ").splitlines())
        return [" ".join(line.split()) for line in lines if line.strip()]


def examples(page):
    text = page.read_text()
    spans = (" ".join(span.split()) for span in SPAN.findall(prose(text)))
    return [
        *(Example(page.stem, language, body) for _, _, language, body in FENCE.findall(text)),
        *(Example(page.stem, "inline", span) for span in spans if TYPED.fullmatch(span)),
    ]


def _shape(text):
    """Without its layout and its figures, for which a table may also have a dash."""
    return " ".join("#" if re.fullmatch(r"-|-?\d\S*", word) else word for word in text.split())


class Reader:
    """Types commands in `folder`. `addresses` maps the manual's URLs to those on loopback.

    An example is named by its page, and by its whole text or words that only it has. Commands for which `is_exempt`
    holds are passed over.
    """

    def __init__(self, pages, folder, is_exempt, path=()):
        self.folder = Path(folder)
        self.addresses = {}
        self._is_exempt = is_exempt
        self._examples = {example for page in pages for example in examples(page)}
        self._tried = set()
        stand_ins = self.folder / ".bin"
        stand_ins.mkdir(parents=True)
        (stand_ins / "sudo").write_text(SUDO)
        (stand_ins / "sudo").chmod(0o755)
        root = self.folder / ".root"
        self.environment = {
            "HOME": str(self.folder),
            "DESTDIR": str(root),
            "PATH": os.pathsep.join(map(str, [stand_ins, root / "usr/local/bin", *path, os.defpath])),
        }

    def _take(self, page, words, *languages):
        found = [it for it in self._examples if it.page == page and it.language in languages and words in it.text]
        found = [it for it in found if it.text.strip() == words] or found
        assert len(found) == 1, f"{page} should have one example with {words!r}, and has {found}"
        self._tried.add(found[0])
        return found[0]

    def _local(self, text):
        for written, real in self.addresses.items():
            text = text.replace(written, real)
        for host in re.findall(r"\w+://([\w.-]+)", text):
            assert host in ("127.0.0.1", "localhost"), f"{text} would leave loopback"
        return text

    def _shell(self, command):
        return ["bash", "-o", "pipefail", "-c", self._local(command)]

    def text(self, page, words, language):
        return self._local(self._take(page, words, language).text)

    def save(self, page, words, name):
        (self.folder / name).write_text(self.text(page, words, "yaml"))

    def commands(self, page, words):
        return [it for it in self._take(page, words, "sh", "inline").commands() if not self._is_exempt(it)]

    def type(self, command, **environment):
        """What the command printed. It must succeed."""
        done = subprocess.run(
            self._shell(command),
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}{done.stdout}"
        return done.stdout

    def run(self, page, words, **environment):
        return "".join(self.type(command, **environment) for command in self.commands(page, words))

    @contextlib.contextmanager
    def meanwhile(self, command):
        """Runs a command that does not end by itself, or not yet."""
        shell = self._shell(f"exec {command}")
        with subprocess.Popen(shell, cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()

    def sees(self, page, words, output):
        """The output has each line of the page's sample, though perhaps with other figures."""
        for line in self.text(page, words, "text").splitlines():
            assert _shape(line) in _shape(output), output

    def expect_all_tried(self):
        def is_passed_over(example):
            return example.commands() and all(map(self._is_exempt, example.commands()))

        if left := [f"{it.page}: {it.text}" for it in self._examples - self._tried if not is_passed_over(it)]:
            pytest.fail("no test tries these examples:\n" + "\n".join(sorted(left)))
