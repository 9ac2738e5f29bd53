"""The audit as one HTML file that works offline."""

from pathlib import Path
from typing import Final

import jinja2
from markupsafe import Markup
from msgspec.structs import replace

from wargym.data.files import to_json, write_atomically
from wargym.render.page import embed_replay, viewer_assets
from wargym.render.replay import load_replay
from wargym_training.audit.findings import Audit, Finding
from wargym_training.audit.output import FINDINGS_FILE, REPORT_FILE, OutputFolder
from wargym_training.audit.report import charts, words
from wargym_training.audit.report.summary import headline
from wargym_training.audit.ruleset.changes import format_change

TEMPLATES: Final = Path(__file__).parent / "templates"
ORIGIN_WORDS: Final = {
    "written": "the author's",
    "ruling": "a ruling",
    "house": "house content",
    "base": "base game",
}


def save_report(audit: Audit, folder: OutputFolder) -> None:
    write_atomically(folder.path / FINDINGS_FILE, to_json(audit))
    write_atomically(folder.path / REPORT_FILE, report_html(audit, folder.path))


def report_html(audit: Audit, folder: Path) -> str:
    """`folder` holds the findings' replays. One that is not there is left out."""

    def viewer(finding: Finding) -> Markup:
        if not (finding.replay and (folder / finding.replay).is_file()):
            return Markup()
        return embed_replay(
            load_replay(folder / finding.replay),
            finding.moment,
            f"{finding.name}-game",
            finding.take_over,
            captions=[(moment.event, moment.caption) for moment in finding.moments],
        )

    named = [replace(f, name=f.name or f"finding-{n}") for n, f in enumerate(audit.findings, 1)]
    audit = replace(audit, findings=named)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "count": "{:,}".format,
        "percent": "{:.0%}".format,
        "signed": "{:+.2f}".format,
        "settings": format_change,
        "opening": lambda text: text[:1].upper() + text[1:],
    }
    templates.globals |= {
        "audit": audit,
        "folder": folder,
        "words": words,
        "charts": charts,
        "rules": {rule.id: rule for rule in audit.coverage},
        "sides": list(audit.players) or audit.payoffs.sides,
        "origins": ORIGIN_WORDS,
        "viewer": viewer,
    }
    page = templates.get_template("report.html")
    return page.render(assets=viewer_assets(), headline=headline(audit))
