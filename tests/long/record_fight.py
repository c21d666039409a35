"""Renews `fight.rec`: a second of the champion meeting an enemy, from a fresh start."""

from pathlib import Path

from combobot.agent.agent import load_agent
from combobot.agent.spec import AgentSpec
from combobot.engine.lockstep import lockstep_game
from combobot.engine.process.parent import call_in_child
from combobot.engine.setup import GameFiles, Setup
from combobot.view.recording import Recorder
from combobot.view.snapshot import Header, Snapshot

TICS, SEED = 36, 1


def record(path):
    player = AgentSpec.checked("champion", device="cpu-float")
    scout, fresh, snapshots = load_agent(player, SEED), load_agent(player, SEED), []
    setup = Setup(GameFiles.checked(), "map02", seed=SEED)
    with lockstep_game(setup, False, scout.rendering, hears=scout.profile.hears) as game:
        for seen in game:
            if snapshots or (scout.scene and any(e.range_units < 350 for e in scout.scene.enemies)):
                snapshots.append(Snapshot.of(fresh, seen, fresh.act(seen), 0.0))
            if len(snapshots) == TICS:
                break
            game.act(snapshots[-1].controls if snapshots else scout.act(seen))
    header = Header(player.profile_name, player.skill, SEED, player.model_hashes)
    with path.open("wb") as file:
        tape = Recorder(file, header)
        for snapshot in snapshots:
            tape.add(snapshot)


if __name__ == "__main__":
    import record_fight  # A child cannot find a function of `__main__`.

    call_in_child(record_fight.record, Path(__file__).absolute().parents[1] / "fight.rec")
