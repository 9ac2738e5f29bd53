"""The flags that the commands share, and the ruleset that they describe."""

from contextlib import chdir
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wargym.api.loading import load_ruleset, read_variant, with_settings
from wargym.core.errors import UserError, plain_name, quoted
from wargym.core.ruleset import Ruleset
from wargym.core.settings import read_settings

ScenarioArgument = Annotated[
    str,
    Argument(
        metavar="SCENARIO",
        help="A scenario's name, a mission's FILE.toml, or FILE.py:NAME.",
        show_default=False,
    ),
]
SetFlag = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a setting. Repeatable.")
]
VariantFlag = Annotated[
    Path | None, Option("--variant", metavar="FILE.toml", help="Settings from a file; --set wins.")
]
HouseRulesFlag = Annotated[
    list[Path] | None,
    Option(
        "--house-rules", metavar="FILE.py", help="Rules in Python. The file is run. Repeatable."
    ),
]
ArmiesFlag = Annotated[
    list[str] | None,
    Option("--armies", metavar="NAME,FILE,...", help="A field of armies to play, on either side."),
]
SeedFlag = Annotated[
    int, Option("--seed", metavar="N", help="The same seed gives the same result.")
]
WorkersFlag = Annotated[
    int | None, Option("--workers", metavar="N", help="Processes to use. Default: every core.")
]
RayFlag = Annotated[
    str | None,
    Option("--ray", metavar="ADDRESS", help="Work on the Ray cluster at HOST:PORT instead."),
]
BudgetFlag = Annotated[
    str,
    Option(
        "--budget",
        metavar="quick|standard|deep",
        help="Up to 9, 45 or 270 million engine steps, or a number of them. quick takes minutes.",
    ),
]
MethodFlag = Annotated[
    str,
    Option(
        "--method", metavar="adapt|evolve|FILE.py:NAME", help="How to learn, as for wargym train."
    ),
]
OutFlag = Annotated[
    Path | None, Option("--out", metavar="PATH", help="Also write the result here.")
]
OverwriteFlag = Annotated[
    bool, Option("--overwrite", help="Let the output replace a different result, or an input.")
]
JsonFlag = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]


def assignments(flag: str, pairs: list[str] | None, form: str) -> dict[str, str]:
    found = {}
    for pair in pairs or []:
        name, equals, value = pair.partition("=")
        if not (equals and name.strip()):
            raise UserError(f"{flag} takes {form}, not {quoted(pair)}.")
        found[name.strip()] = value.strip()
    return found


def ruleset_from(
    scenario: str, sets: list[str] | None, variant: Path | None, house_rules: list[Path] | None
) -> Ruleset:
    rules = load_ruleset(scenario, {}, house_rules or [])
    settings: dict[str, Any] = {}
    if variant is not None:
        named, typed = read_variant(variant)
        if named is not None and plain_name(named) not in (rules.name, plain_name(scenario)):
            raise UserError(f"{variant} is a variant of {quoted(named)}, not of {rules.name}.")
        try:
            with chdir(variant.parent):  # a file that it names lies beside it
                settings = read_settings(rules.declared, typed)
        except UserError as error:
            raise UserError(f"{variant}: {error}") from None
    typed = assignments("--set", sets, "NAME=VALUE")
    return with_settings(rules, settings | read_settings(rules.declared, typed))


def ruleset_words(
    scenario: str, sets: list[str] | None, variant: Path | None, house_rules: list[Path] | None
) -> list[str]:
    """The arguments that name the same ruleset in another command."""
    words = [scenario, *(["--variant", str(variant)] if variant else [])]
    words += [word for pair in sets or [] for word in ("--set", pair)]
    return words + [word for path in house_rules or [] for word in ("--house-rules", str(path))]
