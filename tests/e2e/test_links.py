"""Links between the pages of the manual, and to them from code, alerts and dashboards."""

import fnmatch
import functools
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from harness import REPO, find_tool
from harness.manual import SPAN, prose

LINK = re.compile(r"\]\(<?([^\s)>]+)>?(?: \"[^\"]*\")?\)|^\[[^\]]+\]: +(\S+)|\b(?:href|src)=\"([^\"]+)\"", re.MULTILINE)
MENTION = re.compile(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?")


def unignored_files(root):
    """For a source tree without git. The .gitignore names only folders."""
    ignored = [line.rstrip("/") for line in (root / ".gitignore").read_text().split()] + [".git"]
    for folder, folders, files in os.walk(root):
        here = Path(folder)
        names = {name: (name, f"/{(here / name).relative_to(root)}") for name in folders}
        folders[:] = [it for it in folders if not any(fnmatch.filter(names[it], pattern) for pattern in ignored)]
        yield from (here / name for name in files)


@functools.cache
def source_files():
    if (REPO / ".git").exists() and find_tool("git"):
        listed = subprocess.run(["git", "ls-files", "-z"], cwd=REPO, capture_output=True, text=True, check=True).stdout
        return [path for name in listed.split("\0") if (path := REPO / name).is_file()]
    return [path for path in unignored_files(REPO) if path.is_file()]


@functools.cache
def anchors(page):
    """As GitHub makes them of the headings."""
    seen, found = Counter(), set()
    for heading in re.findall(r"^#+ +(.*?) *$", prose(page.read_text()), re.MULTILINE):
        words = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", heading)
        slug = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


def links(text):
    """The relative ones."""
    targets = ("".join(groups) for groups in LINK.findall(SPAN.sub("", prose(text))))
    return [unquote(target) for target in targets if not re.match(r"[a-z]+:", target)]


def resolves(link, source, folder):
    name, _, anchor = link.partition("#")
    target = folder / name if name else source
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def broken_links(page):
    return [link for link in links(page.read_text()) if not resolves(link, page, page.parent)]


def test_every_link_in_a_page_resolves():
    pages = [path for path in source_files() if path.suffix == ".md"]
    assert REPO / "README.md" in pages
    broken = [f"{page.relative_to(REPO)}: {link}" for page in pages for link in broken_links(page)]
    assert not broken, "\n".join(broken)


def test_every_page_that_a_file_mentions_exists():
    mentions = {(path, it) for path in source_files() for it in MENTION.findall(path.read_text(errors="replace"))}
    assert any("#" in mention for _, mention in mentions)
    broken = sorted(f"{path.relative_to(REPO)}: {it}" for path, it in mentions if not resolves(it, path, REPO))
    assert not broken, "\n".join(broken)


def test_the_readmes_table_lists_every_page():
    rows = re.findall(r"^\|.*?\|", (REPO / "README.md").read_text().partition("\n## Docs\n")[2], re.MULTILINE)
    pages = {str(page.relative_to(REPO)) for page in (REPO / "docs").rglob("*.md")}
    assert pages - set(links("\n".join(rows))) == set()


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# `min`, and [max](page.md)\n## Twice\n## Twice\n```sh\n# A comment\n```\n")
    good = "[a](other.md#min-and-max) [b](other.md#twice-1) [c](#top) [d](https://example.org/#e) `f[1](g)`"
    (tmp_path / "page.md").write_text(f"# Top\n{good} [on two\nlines](other.md#a-comment) ![h](gone.png) [`i`](#gone)")
    assert broken_links(tmp_path / "page.md") == ["other.md#a-comment", "gone.png", "#gone"]


def test_without_git_the_same_files_are_found():
    found = set(unignored_files(REPO))
    assert found >= set(source_files())
    assert not any(path.is_relative_to(REPO / folder) for path in found for folder in ("build", ".tools", ".git"))
