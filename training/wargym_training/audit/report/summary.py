"""The audit's verdict, and what the terminal shows."""

import textwrap
from typing import Final

from wargym.rules.missions.vocabulary.words import counted, listed
from wargym_training.audit.findings import CONFIRMED, Audit, Finding
from wargym_training.audit.output import REPORT_FILE, OutputFolder
from wargym_training.audit.report import words

WIDTH: Final = 100


def headline(audit: Audit) -> str:
    """How much was found."""
    flaws = len(words.flaws_of(audit))
    dead = sum(finding.status == CONFIRMED for finding in words.dead_rules_of(audit))
    leads = len(words.leads_of(audit))
    lesser = [
        *[f"{counted(leads, 'unconfirmed lead')}"] * bool(leads),
        *[f"{counted(dead, 'rule')} that did nothing"] * bool(dead),
    ]
    rest = f" It also lists {listed(lesser)}." if lesser else ""
    if flaws:
        return f"The audit confirmed {counted(flaws, 'flaw')}.{rest}"
    return f"The audit confirmed no flaw, though one may exist, so it proposes no change.{rest}"


def verdict(audit: Audit) -> str:
    flaws = words.flaws_of(audit)
    change = [f"Try this: {finding.patch.text}" for finding in flaws[:1] if finding.patch]
    return " ".join([*(finding.title for finding in flaws[:1]), *change, headline(audit)])


def _wrapped(text: str, lead: str = "") -> str:
    """Commands and paths are never broken."""
    indent = " " * len(lead)
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _flaw_lines(audit: Audit, finding: Finding) -> list[str]:
    results = [
        f"{way.name}: {words.result_words(audit, way)}." for way in words.shown_results(finding)
    ]
    change = [finding.no_patch or words.NO_CHANGE]
    if patch := finding.patch:
        change = [patch.text, f"{words.patch_words(audit, finding, patch)} {patch.next_exploit}"]
    parts = {
        f"For {finding.player}" if results else "Evidence": [
            *results,
            *filter(None, [words.happening_words(finding)]),
        ],
        "How": finding.recipe.splitlines(),
        "How sure": [words.sureness_words(audit, finding)],
        "Where": words.scope_words(finding),
        "Change": change,
    }
    width = max(map(len, parts)) + 2
    lines = [
        _wrapped(text, f"   {'' if number else f'{label}:':{width}}")
        for label, texts in parts.items()
        for number, text in enumerate(texts)
    ]
    if patch and patch.arguments:
        lines.append(f"   {'':{width}}wargym match {patch.arguments}")
    return lines


def summary_text(audit: Audit, folder: OutputFolder) -> str:
    lines = [_wrapped(warning, "Warning: ") for warning in audit.warnings]
    lines += [_wrapped(words.tested_words(audit)), _wrapped(headline(audit))]
    lines += map(_wrapped, filter(None, [words.rulings_words(audit)]))
    lines += [
        _wrapped(f"With {words.scope_name(ruling)}, {words.favour_words(audit, ruling)}.", "- ")
        for ruling in words.telling_rulings(audit)
    ]
    for number, finding in enumerate(words.flaws_of(audit), 1):
        lines += ["", _wrapped(f"{finding.kind}: {finding.title}", f"{number}. ")]
        lines += _flaw_lines(audit, finding)
    lesser = [*words.leads_of(audit), *words.dead_rules_of(audit)]
    lines += [""] * bool(lesser)
    lines += [_wrapped(f"{f.kind}: {f.title}", f"[{f.status}] ") for f in lesser]
    return "\n".join([*lines, "", f"Report: {folder.path / REPORT_FILE}"])
