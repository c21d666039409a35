"""The commands that train and measure. Importing this loads no torch."""

from typer import Typer

from combobot_training.commands import assess, collect, prepare, train

app = Typer()
app.command()(prepare.prepare)
app.command()(collect.collect)
app.command()(assess.assess)
app.add_typer(train.app, name="train")
