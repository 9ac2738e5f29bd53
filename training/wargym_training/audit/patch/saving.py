"""Writing a change as files, which any command can then play."""

from dataclasses import dataclass, replace
from pathlib import Path

from wargym.api.loading import build_ruleset, changed_settings
from wargym.api.plugins import Source
from wargym.core.ruleset import Ruleset
from wargym.data.files import write_atomically
from wargym.scenarios.mission.content.reading import read_mission
from wargym_training.audit.output import OutputFolder
from wargym_training.audit.patch.change import Change
from wargym_training.audit.patch.mission_data import installed_file, mission_file
from wargym_training.audit.patch.mission_text import save_mission
from wargym_training.audit.ruleset.changes import save_variant


@dataclass
class SavedChange:
    """Paths are in the audit's folder, and empty for a file that is not needed."""

    rules: Ruleset  # as a command reads them from the files
    words: list[str]  # that name them in a command
    mission: str = ""
    variant: str = ""  # only if it holds the whole change
    house_rules: str = ""
    diff: str = ""


def house_rules_file(name: str) -> str:
    return f"patches/{name}.py"


def save_change(change: Change, rules: Ruleset, folder: OutputFolder, name: str) -> SavedChange:
    patched, note = change.apply(rules), f"Patched: {change.text}"
    saved = SavedChange(patched, folder.ruleset_words[:1])
    if (mission := mission_file(patched)) is not None:
        # A mission is known by its file's name, and so are the policies that were trained on it.
        saved.mission = f"patches/{name}/{mission.name}.toml"
        typed, path = Path(saved.words[0]), folder.path / saved.mission
        source = installed_file(rules) or (typed if typed.is_file() else None)
        saved.diff = save_mission(mission, source, path, note)
        saved.rules = build_ruleset(replace(patched.recipe, scenario=read_mission(path)))
        saved.words = [str(path)]
    is_all_settings = mission is None and not (change.added or change.omitted)
    if is_all_settings or changed_settings(patched):
        variant = f"patches/{name}{'' if is_all_settings else '-settings'}.toml"
        save_variant(folder.path / variant, patched, note if is_all_settings else "As audited.")
        saved.variant = variant * is_all_settings
        saved.words += ["--variant", str(folder.path / variant)]
    for added in change.added:
        saved.house_rules = house_rules_file(name)
        write_atomically(folder.path / saved.house_rules, added.text)
    files = [entry.path for entry in patched.recipe.house if isinstance(entry, Source)]
    saved.words += [word for file in files for word in ("--house-rules", file)]
    return saved
