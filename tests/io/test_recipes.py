import pytest

from precofact import PrecofactError
from precofact.io.recipes import SHIPPED, build_recipe, load_recipe, to_mapping
from precofact.io.spaces import load_space


@pytest.mark.parametrize("name", ["default", "accurate", "stock", "small", "base", "long", "paper"])
def test_shipped_recipes_load_and_survive_being_stored(name):
    recipe = load_recipe(name)
    assert to_mapping(build_recipe(to_mapping(recipe), {}, name)) == to_mapping(recipe)


@pytest.mark.parametrize("name", [path.stem for path in (SHIPPED / "spaces").iterdir()])
def test_every_choice_of_a_shipped_space_makes_a_different_recipe(name):
    space, content = load_space(name), to_mapping(load_recipe("paper"))
    corner = dict.fromkeys(space.options(), 0) | {
        key: span.low for key, span in space.ranges.items()
    }
    points = [corner] + [
        corner | {key: i} for key, size in space.options().items() for i in range(1, size)
    ]
    made = {build_recipe(content, space.changes(point), name).model_dump_json() for point in points}
    assert len(made) == len(points)


def test_overrides_and_a_members_own_training():
    recipe = load_recipe(
        "small", ["training.learning_rate=1e-4", "training.workers=2", "members.text=null"]
    )
    [fakenet] = recipe.members.values()
    training = fakenet.training_under(recipe.training)
    assert (recipe.training.learning_rate, training.learning_rate, training.workers) == (
        1e-4,
        1e-3,
        2,
    )


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.epoch=2", "'training.epoch': is not a known key"),
        ("members.txt.max_tokens=64", "the members are text, fakenet"),
        ("members.text.max_tokens=9000", "less than or equal to 8192"),
        ("training.offload=true", "offload needs zero_stage"),
        ("members.llm={kind: prompted, model: m}", "base_url': is missing"),
        ("seed", "key=value"),
        ("training={epochs: 1, epochs: 2}", "repeats the key epochs"),
    ],
)
def test_a_slip_is_named(override, message):
    with pytest.raises(PrecofactError, match=message):
        load_recipe("small", [override])
