"""`bot train`."""

from typer import Context, Typer

from combobot.support.options import with_option_group
from combobot_training.commands.train.policies import ace, drqn, supervisor
from combobot_training.commands.train.recipe import recipe
from combobot_training.commands.train.vision import depth, detector, refiner, sight, space, sparks
from combobot_training.common.memory_limit import naming_memory_shortage


def _every_run(context: Context) -> None:
    context.with_resource(naming_memory_shortage())


app = Typer(help="Train a network. Run the same command again to resume.", callback=_every_run)
app.command()(recipe)
for command in (ace, sight, space, refiner, sparks, detector, depth, supervisor, drqn):
    app.command()(with_option_group(command))
