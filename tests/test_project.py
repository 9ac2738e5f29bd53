"""The project's own promises: every rule is tested, and the docs match the code."""

import re
import tomllib
from pathlib import Path

import wargym
from docs.generate import pages
from wargym.api.loading import load_ruleset

ROOT = Path(__file__).parent.parent
PACKAGES = ["wargym", "wargym_agents", "wargym_training"]


def test_every_rule_is_named_by_a_test_that_is_marked_as_a_rule_test():
    texts = [file.read_text() for file in (ROOT / "tests").rglob("test_*.py")]
    named = {
        id
        for text in texts
        if "mark.rule(" in text
        for id in re.findall(r'"([a-z]+\.[a-z0-9.-]+)"', text)
    }
    rules = {rule.id for name in wargym.scenario_names() for rule in load_ruleset(name, {}).listed}
    assert sorted(rules - named) == []


def test_the_generated_tables_in_the_docs_are_up_to_date():
    assert [path.name for path, text in pages().items() if path.read_text("utf-8") != text] == []


def test_every_link_in_the_docs_leads_to_a_file():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_a_wheel_takes_every_file_of_the_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    patterns = ["*.py", "*.pyc", *project["tool"]["setuptools"]["package-data"]["*"]]
    files = [path for path in ROOT.glob("*/wargym*/**/*") if path.is_file()]
    own = [path for path in files if path.relative_to(ROOT).parts[1] in PACKAGES]
    assert len(own) > 200
    assert [path.name for path in own if not any(map(path.match, patterns))] == []
