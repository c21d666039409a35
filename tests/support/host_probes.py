"""Short lockstep games for the tests of files and teams. Each runs in a child process."""

from itertools import islice

from combobot.agent.teams import is_rival
from combobot.engine import launch
from combobot.engine.guest import guest_game
from combobot.engine.lockstep import lockstep_game, lockstep_guest
from combobot.engine.names import Address, Identity
from combobot.engine.steward import Steward
from combobot.world.controls import Controls


def first_health_and_walk(setup):
    """Return the health that we start with, and how far the labels say we can walk ahead."""
    with lockstep_game(setup, with_truth=True) as game:
        health, walk = next(iter(game)).status.health, game.truth().space.walk
    return health, float(walk[len(walk) // 2])


def judged_rivals(setup):
    """For each well-seen bot, say whether each of the four teams would take it for a rival."""
    verdicts = []
    with lockstep_game(setup, with_truth=True) as game:
        for observation in islice(game, 400):
            # The dead see the score table, and a fresh spawn its own fog, over everyone else.
            boxes = game.truth(depth_pass=False).boxes
            hidden = observation.status.dead or any(box.kind == "TeleportFog" for box in boxes)
            for box in () if hidden else boxes:
                if box.kind == "enemy" and box.height > 12 and box.width > 5:
                    verdicts.append([is_rival(observation.frame, box, team) for team in range(4)])
            if len(verdicts) >= 60:
                break
            game.act(Controls(), 3)
    return verdicts


def idle_through_the_starts(setup, episodes):
    """Stand still while spawn protection lasts. Return each episode's players and deaths."""
    counts = []
    with lockstep_game(setup, with_truth=False) as game:
        for _ in range(episodes):
            for _ in islice(game, 10):
                game.act(Controls(), 10)
            scores = game.final_scores().scores
            counts.append((len(scores), sum(score.deaths for score in scores)))
            game.restart()
    return counts


def own_and_hosts_scores(setup, steps):
    """Stand among the bots. Return the deaths that our own counter has, and the scoreboard."""
    with lockstep_game(setup, with_truth=False) as game:
        for _ in islice(game, steps):
            game.act(Controls(), 35)
        return game.status().deaths, game.final_scores().scores


def scores_read_before_and_after(setup, port):
    """Host one guest, and read no score for as long as it plays."""
    game = launch.new_hosted_game(setup, 2, f"-port {port} +viz_spectator 1")
    steward = Steward(game, setup, guests=1, spectating=True)
    with launch.running(game):
        steward.follow()
        while game.get_server_state().players_in_game[1]:
            game.advance_action()
        steward.follow()
        return steward.final_scores().scores


def die_and_leave(files, port):
    with guest_game(files, Address("127.0.0.1", port), Identity("Al"), False, 60) as game:
        while not game.observe().status.dead:
            game.act(Controls())


def meet_in_lockstep(setup, lobby, hosts):
    joined = (
        lockstep_game(setup, False, lobby=lobby)
        if hosts
        else lockstep_guest(setup, lobby, "guest", False)
    )
    with joined as game:
        for _ in islice(game, 5):
            game.act(Controls())


def join_uninvited(files, port):
    with guest_game(files, Address("127.0.0.1", port), Identity("Mallory"), False, 60) as game:
        while game.observe() is not None:
            game.act(Controls())
