"""`bot doctor`."""

from dataclasses import asdict

from combobot.support import options, terminal
from combobot.support.errors import CheckFailed


def doctor(
    wad: options.WadOption = None,
    more: options.MoreFiles = None,
    iwad: options.IwadFile = None,
    profile: options.ProfileName = None,
    models: options.Models = None,
    device: options.DeviceName = "auto",
    as_json: options.Json = False,
) -> None:
    """Check that this machine can play, and say what to fix."""
    from combobot.agent.spec import find_profile
    from combobot.engine.files.organiser import Organiser
    from combobot.tools.doctor import examine

    find_profile(profile)
    findings = []
    files = Organiser.read().files(options.last_wad(wad), iwad, more)
    for finding in examine(files, profile, models, device):
        findings.append(finding)
        if not as_json:
            mark = "ok" if finding.ok else "FAIL"
            terminal.print_text(f"{mark:5}{finding.name:13}{finding.detail}")
            if finding.fix:
                terminal.print_text(f"{'':18}fix: {finding.fix}")
    failed = [finding.name for finding in findings if not finding.ok]
    if as_json:
        terminal.print_json({"ok": not failed, "checks": [asdict(one) for one in findings]})
    if failed:
        raise CheckFailed(f"not fit to play: {', '.join(failed)}")
