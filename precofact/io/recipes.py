"""Recipes: a shipped name or a YAML file, with `--set a.b=value` on top."""

import copy
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from precofact.io import storage
from precofact.schema.errors import PrecofactError, describe
from precofact.schema.spec import DEFAULT_VERDICT_MODEL, Recipe

SHIPPED = Path(__file__).parents[1] / "recipes"


def load_recipe(source: str, overrides: Sequence[str] = ()) -> Recipe:
    return build_recipe(read_yaml(source, SHIPPED), parse_overrides(overrides), source)


def read_yaml(source: str, shipped: Path) -> dict[str, Any]:
    """The mapping in a file, or in the one of that name in the folder `shipped`."""
    names = sorted(file.stem for file in shipped.glob("*.yaml"))
    path = str(shipped / f"{source}.yaml") if source in names else source
    if not storage.exists(path) or storage.is_folder(path):
        raise PrecofactError(f"{source} is neither a file nor one of: {', '.join(names)}")
    with storage.open_file(path) as file:
        content = _parse(file.read(), source) or {}
    if not isinstance(content, dict):
        raise PrecofactError(f"{source} must hold keys and values")
    return content


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        # PyYAML would keep the last of two equal keys, and lose a whole section unseen.
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats the key {key.value}")
        return super().construct_mapping(node, deep)


def _parse(text: str | bytes, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise PrecofactError(f"{source} is not valid YAML: {error}") from None


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    changes = {}
    for override in overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise PrecofactError(f"--set takes key=value, as in training.epochs=3, not {override}")
        changes[key.strip()] = _parse(value, f"--set {key}")
    return changes


def build_recipe(content: Mapping[str, Any], changes: Mapping[str, Any], source: str) -> Recipe:
    merged = copy.deepcopy(dict(content))
    if "members" not in merged and any(key.startswith("members.") for key in changes):
        merged["members"] = {name: _explicit(m) for name, m in Recipe().members.items()}
    for key, value in changes.items():
        *parents, last = key.split(".")
        section = merged
        for parent in parents:
            if key.startswith("members.") and section is merged.get("members"):
                _check_member(parent, section, key)
            section = section.setdefault(parent, {})
            if not isinstance(section, dict):
                raise PrecofactError(f"cannot set {key}: {parent} has no keys of its own")
        other_model = last == "model" and value != section.get("model", DEFAULT_VERDICT_MODEL)
        if (
            other_model
            and section.get("adapter")
            and ".".join([*parents, "adapter"]) not in changes
        ):
            # They belong to the model replaced.
            section |= {"adapter": None} | (
                {"heads": None} if parents == ["marker"] else {"glosses": False}
            )
        section[last] = copy.deepcopy(value)
        if isinstance(merged.get("fast"), dict):  # what the user sets holds with `--fast` too
            fast = merged["fast"].items()
            merged["fast"] = {k: v for k, v in fast if not f"{k}.".startswith(f"{key}.")}
    if isinstance(merged.get("reader"), dict):
        merged["reader"].setdefault("kind", "extractive")
    if isinstance(members := merged.get("members"), dict):
        merged["members"] = {  # `members.name=null` leaves a member out
            name: {"kind": "classifier"} | member if isinstance(member, dict) else member
            for name, member in members.items()
            if member is not None
        }
    try:
        recipe = Recipe(**merged)
    except ValidationError as error:
        raise PrecofactError(f"recipe {source}: {describe(error)}") from None
    except TypeError:
        raise PrecofactError(f"recipe {source}: its keys must be names") from None
    # Workers have working directories of their own.
    return with_models(recipe, lambda _, name: storage.absolute(name) if is_stored(name) else name)


def _check_member(name: str, members: Mapping[str, Any], key: str) -> None:
    # Otherwise a slip in the name would add a whole new member, and train it.
    if name not in members:
        raise PrecofactError(
            f"cannot set {key}: the members are {', '.join(members)}. "
            f"To add one, set all of it: members.{name}={{kind: classifier}}"
        )


def _explicit(settings: Any) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_unset=True)


def to_mapping(recipe: Recipe) -> dict[str, Any]:
    """Every key, so that a stored recipe does not move with a later release's defaults."""
    content = recipe.model_dump(mode="json")
    parts: list[tuple[Any, Any]] = [(content["reader"], recipe.reader)]
    parts += [(content["members"][name], member) for name, member in recipe.members.items()]
    if recipe.marker and "marker" in content:
        parts += [(content["marker"], recipe.marker)]
    for section, part in parts:
        if "training" in section:
            section["training"] = _explicit(part.training)
    return content


def with_models(recipe: Recipe, rename: Callable[[str, str], str]) -> Recipe:
    """The recipe with each model's name or folder passed through `rename(role, name)`."""
    content = to_mapping(recipe)
    places = [
        ("questions", content["questions"], "model"),
        ("reader", content["reader"], "model"),
        ("judge", content["judge"], "model"),
        ("simcse", content["features"], "simcse"),
        ("mpnet", content["features"], "mpnet"),
    ]
    for name, member in content["members"].items():
        if member["kind"] == "fakenet":
            places += [(f"members/{name}-backbone", member, "model")]
            places += [(f"members/{name}", member, "weights")]
        else:
            places += [(f"members/{name}", member, "model")]
            places += [(f"members/{name}-adapter", member, "adapter")]
        places += [(f"members/{name}-meaning", member, "meaning")]
    places += [("judge-adapter", content["judge"], "adapter")]
    if recipe.marker:
        marker = content.setdefault("marker", recipe.marker.model_dump(exclude={"training"}))
        places += [("marker", marker, "model")]
        places += [(f"marker-{key}", marker, key) for key in ("heads", "adapter", "meaning")]
    for role, section, key in places:
        if section.get("kind") != "prompted" and section.get(key):
            section[key] = rename(role, section[key])
    return Recipe(**content)


def is_stored(model: str) -> bool:
    """Whether `model` is a folder, not a name on the Hub."""
    elsewhere = storage.is_remote(model) or model.startswith(storage.SHIPPED)
    return elsewhere or Path(model).expanduser().is_dir()
