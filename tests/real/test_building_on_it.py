"""The examples and shell completion."""

import re
import sys

from harness import ROOT

EXAMPLES = ROOT / "examples"


def test_a_users_profile_is_evaluated(box):
    flags = "--suite", "Rockets", "--lockstep", "--matches", 1, "--minutes", 0.1, "--json"
    result = box.bot(
        "eval", "--profile", EXAMPLES / "ambush.py", "--skill", "hard", *flags
    ).result()
    assert (result["profile"], result["skill"], result["void"]) == ("ambush.py", "hard", [])
    assert result["matches"][0]["tics"] > 200


def test_the_plain_loop_example(box):
    (script := box.cwd / "loop.py").write_text(
        (EXAMPLES / "own_loop.py").read_text().replace("timelimit 0.5", "timelimit 0.05")
    )
    assert re.search(r"^frags: -?\d+$", box.start([sys.executable, script]).wait().out, re.M)


def test_the_shell_completes_commands_and_choices(box):
    for words, expected in (("bot re", ["replay"]), ("bot play --skill e", ["easy"])):
        place = str(words.count(" "))
        asking = {"_BOT_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": place}
        assert box.bot(env=asking).wait().out.split() == expected


def test_a_fault_in_a_users_combo_action_is_named_and_the_debug_log_leads_up_to_it(box):
    source = (EXAMPLES / "ambush.py").read_text().replace("turn_deg=25.0", "turn_deg=1 / 0")
    (box.cwd / "mine.py").write_text(source.replace("worth_waiting)", "lambda s: s.tic > 5)"))
    flags = "--suite", "rockets", "--lockstep", "--matches", 1, "--profile", "mine.py"
    last_line = box.bot("--debug-log", "log", "eval", *flags).wait(2).err.splitlines()[-1]
    assert re.search(r"mine.py, line \d+: ZeroDivisionError", last_line)
    assert re.match(r"process \d+, tic \d+: nothing -> \w+\n", (box.cwd / "log").read_text())
