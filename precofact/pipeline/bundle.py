"""A bundle: a recipe, its trained models and their ensemble, in one folder."""

import hashlib
import shutil
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from precofact.io import recipes, storage
from precofact.io.progress import log
from precofact.models.formulas import Ensemble, Formula
from precofact.pipeline.score import TextScore
from precofact.schema import spec
from precofact.schema.errors import PrecofactError, describe
from precofact.version import __version__

FORMAT_VERSION = 3
# What format 1 did before these keys existed, so that its bundles keep their verdicts.
_AS_FORMAT_1 = {"judge.by_source": False, "review_on": []}
CALIBRATION_FILE = "ensemble.json"  # beside a shipped adapter
MANIFEST = "manifest.json"
_INSIDE = "./"  # starts the name of a model that the bundle holds
_LIBRARIES = ["torch", "transformers", "sentence-transformers", "deepspeed", "ray"]


class _File(BaseModel):
    size: int
    sha256: str


class _Manifest(BaseModel):
    format_version: int
    recipe: dict[str, Any]
    ensemble: Ensemble
    libraries: dict[str, str]
    data: dict[str, Any]
    validation: dict[str, Any]
    files: dict[str, _File]
    text_score: TextScore = TextScore()


@dataclass(frozen=True)
class Bundle:
    recipe: spec.Recipe
    ensemble: Ensemble
    data: dict[str, Any] = field(default_factory=dict)  # fingerprints, by split
    validation: dict[str, Any] = field(default_factory=dict)  # scores, by part
    text_score: TextScore = field(default_factory=TextScore)

    @property
    def members(self) -> dict[str, spec.Member]:
        """Those that the ensemble uses. The others never load."""
        return {name: self.recipe.members[name] for name in self.ensemble.formula.members}

    @property
    def needs_answers(self) -> bool:
        return any(member.needs_answers for member in self.members.values())

    @property
    def sentence_encoder(self) -> str | None:
        return next(
            filter(None, (getattr(m, "meaning", None) for m in self.members.values())), None
        )

    @property
    def members_check_texts(self) -> bool:
        return not self.recipe.marker or self.text_score.members is not None

    @classmethod
    def untuned(cls, recipe: spec.Recipe) -> "Bundle":
        """The plain mean of the members that can give a verdict; or one, as it was calibrated."""
        usable = [
            name
            for name, member in recipe.members.items()
            if not isinstance(member, spec.FakeNet) or member.weights
        ]
        if not usable:
            raise PrecofactError("FakeNet gives no verdict until `precofact train` has trained it")
        for name in recipe.members.keys() - usable:
            log.info("Leaving out the member %s, which has not been trained", name)
        formula = Formula.mean(usable)
        adapter = getattr(recipe.members[usable[0]], "adapter", None)
        if len(usable) == 1 and adapter and storage.exists(f"{adapter}/{CALIBRATION_FILE}"):
            calibration = storage.read_json(f"{adapter}/{CALIBRATION_FILE}")
            ensemble = Ensemble.model_validate(calibration | {"formula": formula})
            # The shipped marker grew out of the default's member, and has no need of it.
            alone = adapter == f"{storage.SHIPPED}default" and recipe.marker
            return cls(
                recipe, ensemble, text_score=TextScore(members=None) if alone else TextScore()
            )
        return cls(recipe, Ensemble(formula=formula))


def open_bundle(
    source: str | None, overrides: Sequence[str] = (), ensemble: str | None = None
) -> Bundle:
    """`source` is a bundle's folder, or a recipe whose models are used as they are."""
    source = source or "default"
    shipped = (recipes.SHIPPED / f"{source}.yaml").exists()
    if storage.exists(f"{source}/{MANIFEST}"):
        bundle = _read(storage.absolute(source), overrides)
    elif shipped or source.endswith((".yaml", ".yml")):
        bundle = Bundle.untuned(recipes.load_recipe(source, overrides))
    else:
        hint = f"; try {source}/bundle" if storage.exists(f"{source}/bundle/{MANIFEST}") else ""
        raise PrecofactError(f"{source} is not a recipe, nor a bundle with a {MANIFEST}{hint}")
    if ensemble:
        try:
            bundle = replace(bundle, ensemble=Ensemble.model_validate(storage.read_json(ensemble)))
        except (OSError, ValueError) as error:
            raise PrecofactError(f"cannot read the ensemble {ensemble}: {error}") from None
    for name in set(bundle.ensemble.formula.members) - bundle.recipe.members.keys():
        raise PrecofactError(f"the ensemble uses a member {name}, which {source} does not have")
    return bundle


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(folder: str, overrides: Sequence[str]) -> Bundle:
    def damaged(reason: str) -> PrecofactError:
        return PrecofactError(f"the bundle {folder} is damaged: {reason}. Copy it again")

    try:
        path = f"{folder}/{MANIFEST}"
        content = storage.read_manifest(path, f"the bundle {folder}", FORMAT_VERSION)
        manifest = _Manifest.model_validate(content)
        recipe = spec.Recipe(**manifest.recipe)
    except ValidationError as error:
        raise damaged(f"{MANIFEST}, {describe(error)}") from None
    except (ValueError, KeyError, TypeError):
        raise damaged(f"{MANIFEST} cannot be read") from None

    sizes = storage.list_files(folder)
    for name, file in manifest.files.items():
        if name not in sizes:
            raise damaged(f"{name} is missing")
        # S3 checks its own objects, and hashing them here would download each one twice.
        if sizes[name] != file.size or (
            not storage.is_remote(folder) and _sha256(Path(folder, name)) != file.sha256
        ):
            raise damaged(f"{name} has changed since it was written")

    recipe = recipes.with_models(
        recipe, lambda _, name: f"{folder}/{name[2:]}" if name.startswith(_INSIDE) else name
    )
    changes = (_AS_FORMAT_1 if manifest.format_version == 1 else {}) | recipes.parse_overrides(
        overrides
    )
    recipe = recipes.build_recipe(recipes.to_mapping(recipe), changes, folder)
    return Bundle(
        recipe, manifest.ensemble, manifest.data, manifest.validation, manifest.text_score
    )


def check_replaceable(folder: str) -> None:
    if storage.exists(folder) and not storage.exists(f"{folder}/{MANIFEST}"):
        # An upload that was cut short leaves its models, and no manifest.
        ours = {"models", "README.md"} if storage.is_remote(folder) else set()
        if not storage.is_folder(folder) or set(storage.list_names(folder)) - ours:
            raise PrecofactError(f"{folder} exists and is not a bundle; choose another output")
    elif others := set(storage.list_names(folder)) - {MANIFEST, "models", "README.md"}:
        raise PrecofactError(f"replacing the bundle {folder} would lose {min(others)}; move it out")


def write_bundle(bundle: Bundle, folder: str, card: str) -> None:
    """Models that are folders are copied in. Those on the Hub stay names."""
    check_replaceable(folder)
    remote = storage.is_remote(folder)
    beside = storage.cache_folder("drafts") if remote else Path(storage.absolute(folder)).parent
    draft = beside / f".{uuid.uuid4().hex}.draft"
    # S3 cannot rename, so there a successor's models go beside those that they replace.
    succeeds = remote and storage.exists(f"{folder}/{MANIFEST}")
    try:
        _assemble(bundle, draft, card, f"models/{draft.name[1:9]}" if succeeds else "models")
        if remote:
            _upload(draft, folder)
        else:
            _swap(draft, Path(storage.absolute(folder)))
    except OSError as error:
        raise PrecofactError(f"cannot write {folder}: {error.strerror or error}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _versions() -> dict[str, str]:
    found = {"precofact": __version__}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # Windows has no DeepSpeed
            found[name] = metadata.version(name)
    return found


def _assemble(bundle: Bundle, draft: Path, card: str, models: str) -> None:
    copied: dict[str, str] = {}

    def take_in(role: str, model: str) -> str:
        if recipes.is_stored(model) and model not in copied:
            storage.copy_folder(model, f"{draft}/{models}/{role}")
            copied[model] = f"{_INSIDE}{models}/{role}"
        return copied.get(model, model)

    draft.mkdir(parents=True)
    recipe = recipes.with_models(bundle.recipe, take_in)
    manifest = _Manifest(
        format_version=FORMAT_VERSION,
        recipe=recipes.to_mapping(recipe),
        # The small model is the package's, and a later release's need not suit this bundle.
        ensemble=bundle.ensemble.model_copy(update={"cascade": None}),
        libraries=_versions(),
        data=bundle.data,
        validation=bundle.validation,
        text_score=bundle.text_score,
        files={
            name: _File(size=size, sha256=_sha256(draft / name))
            for name, size in storage.list_files(str(draft)).items()
        },
    )
    (draft / "README.md").write_text(card, encoding="utf-8")
    (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _swap(draft: Path, folder: Path) -> None:
    old = draft.with_suffix(".old")
    if folder.exists():
        folder.rename(old)
    draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def _upload(draft: Path, folder: str) -> None:
    names = sorted(storage.list_files(str(draft)), key=lambda name: name == MANIFEST)
    for name in names:  # until the manifest, which comes last, the old bundle is whole
        storage.copy_file(str(draft / name), f"{folder}/{name}")
    for name in storage.list_files(folder).keys() - names:
        storage.remove(f"{folder}/{name}")
